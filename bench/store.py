"""The collector's speed with a year of jobs in its store, and with a large site's polls.

Usage: store.py [MILLIONS...] for other sizes than `make bench` takes.
"""

import os
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

from commands import seconds, seconds_and_megabytes
from driver import BUILD
from polls import ENTRIES, MOST_MEGABYTES, through_clush
from sharing import SITE_COMMAND

PROGRAM = str(BUILD / "stripecast")
MODEL = Path(__file__).resolve().parents[1] / "tests/fixtures/models/v1-curve.model"
DAYS, PATTERNS, POLLS = 365, 100_000, 10
LOG_EPOCH = 10**9  # from which make-log counts


class Site:
    """Its year ends now. Each day has a folder, whose logs the store has seen."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.jobs, self.logs = folder, 0, 0
        self.start = time.time() - DAYS * 86400
        for day in range(DAYS + 1):
            (folder / f"logs/{day // 30}/{day}").mkdir(parents=True)
        self.today = folder / f"logs/{DAYS // 30}/{DAYS}"
        (folder / "out").mkdir()
        for name, text in (("command", SITE_COMMAND), ("app", "#!/bin/sh\n")):
            (folder / name).write_text(text)
            (folder / name).chmod(0o755)
        keys = [f"model = {MODEL}", f"command = {folder}/command", f"path = {folder}"]
        keys += ["monitor_state = state", "monitor_logs = logs"]
        (folder / "conf").write_text("\n".join(["[scratch]", *keys, ""]))
        self.collect = [PROGRAM, "monitor", "collect", "-q", f"--config={folder}/conf"]
        rows = (
            f"{self.start + i:.0f},app{i % PATTERNS},16,4,{100 + i % 37}\n"
            for i in range(3 * PATTERNS)
        )
        (folder / "runs").write_text(
            "time,application,procs,stripe_count,bandwidth\n" + "".join(rows)
        )
        seconds([*self.collect[:-1], f"--state={folder}/state", f"--runs={folder}/runs"])
        self.settle()

    def settle(self) -> None:
        for _ in range(2):
            seconds([*self.collect, "--once"])
            time.sleep(2)

    def add_logs(self, count: int) -> None:
        for _ in range(count):
            self.logs += 1
            job = [f"id={self.logs}", f"start={time.time() - LOG_EPOCH - 400:.0f}", "run=400"]
            job += [f"user={os.getuid()}", f"file={self.folder}/out/data", "bytes=16G"]
            job += ["request=1M", "seconds=160", "layout=-1:1"]
            subprocess.run([BUILD / "make-log", self.folder / "new", *job], check=True)
            (self.folder / "new").rename(self.today / f"{self.logs}.darshan")

    def grow(self, jobs: int) -> None:
        """Adds rows as the collector would have, each with a full heat map and one run."""
        new = jobs - self.jobs
        activity = (32).to_bytes(4, "little") + bytes(8 + 2 * 32 * 4)
        count = "WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i + 1 < ?)"
        with closing(sqlite3.connect(self.folder / "state/monitor.db")) as db:
            db.execute("PRAGMA journal_mode = OFF")
            db.execute("PRAGMA synchronous = OFF")
            (last,) = db.execute("SELECT max(number) FROM jobs").fetchone()
            db.execute(
                f"{count} INSERT INTO jobs SELECT NULL, ? + i * ?, random(), i, i % 1000, ?, 1.5,"
                " '/lustre/scratch/project/user/run', ? FROM n",
                (new, self.start, DAYS * 86400 / new, self.start, activity),
            )
            run = list(
                db.execute("SELECT * FROM runs WHERE number = ?", (2 * PATTERNS,)).fetchone()
            )
            db.execute(
                f"{count} INSERT INTO runs SELECT ? + i{', ?' * len(run[1:])} FROM n",
                (new, last + 1, *run[1:]),
            )
            days = db.execute(
                "SELECT id FROM folders WHERE path GLOB '*/logs/*/*' AND path != ?",
                (str(self.today),),
            )
            for (day,) in days.fetchall():
                db.execute(
                    f"{count} INSERT INTO listed SELECT ?, ? + (i << 40) FROM n",
                    (new // DAYS, day, jobs),
                )
            db.execute("UPDATE checkpoints SET mark = ? WHERE name = 'track record'", (last + new,))
            db.commit()
        for i in range(self.jobs // DAYS, jobs // DAYS):
            (self.today / f"seen-{i}").touch()
        self.jobs = jobs
        self.settle()

    def time_polls(self) -> float:
        """The processor's seconds for one poll of a running collector, with 30 s worth of jobs."""

        def poll() -> float:
            self.add_logs(max(1, round(self.jobs * 30 / (DAYS * 86400))))
            time.sleep(1)
            fields = Path(f"/proc/{process.pid}/stat").read_text().split()
            return (int(fields[13]) + int(fields[14])) / os.sysconf("SC_CLK_TCK")

        with subprocess.Popen([*self.collect, "--interval=1s"]) as process:
            used = [poll() for _ in range(POLLS + 3)]
            process.terminate()
        with closing(sqlite3.connect(self.folder / "state/monitor.db")) as db:
            (newest,) = db.execute("SELECT job FROM jobs ORDER BY number DESC LIMIT 1").fetchone()
        if newest <= self.logs - 300 or newest > self.logs:
            raise SystemExit("the collector has not kept up")
        return (used[-1] - used[2]) / POLLS

    def time_run(self) -> float:
        """It goes by the application's history, and has to set a layout."""
        words = [
            "env",
            f"STRIPECAST_STATE={self.folder}/saved",
            PROGRAM,
            "run",
            "--force",
            "--nodes=2",
        ]
        words += [
            f"--config={self.folder}/conf",
            f"--dir={self.folder}/out",
            "--",
            f"{self.folder}/app",
        ]
        taken = []
        for _ in range(21):
            (self.folder / "out/count").write_text("99\n")
            start = time.perf_counter()
            said = subprocess.run(words, check=True, capture_output=True, text=True).stderr
            taken.append(time.perf_counter() - start)
            if "going by app's run" not in said or "warning" in said:
                raise SystemExit(f"run did not go by the history: {said}")
            (self.folder / "out/was-set").unlink()  # fails if no layout was set
        return statistics.median(taken)

    def measure(self) -> None:
        poll = self.time_polls()
        self.add_logs(1)
        once, megabytes = seconds_and_megabytes([*self.collect, "--once"], self.folder)
        run = self.time_run()
        gigabytes = (self.folder / "state/monitor.db").stat().st_size / 1e9
        print(
            f"| {self.jobs:,} | {gigabytes:.1f} | {poll:.2f} | {once:.2f} | {megabytes:.0f} "
            f"| {1e3 * run:.0f} |",
            flush=True,
        )
        if run > 1:
            raise SystemExit("run took more than a second")


def measure_jobs(millions: list[int]) -> None:
    print("| Jobs | Store, GB | A poll, s | --once, s | --once, MB | run, ms |")
    print("|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        site = Site(Path(folder).resolve())
        for size in millions:
            site.grow(size * 10**6)
            site.measure()


def measure_load(targets: int) -> None:
    """From cron, which is the slower way, as the counters are read and saved each time."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        words = [PROGRAM, "monitor", "collect", "--once", f"--state={folder}/state"]
        for poll in (1, 2):
            with (folder / "dump").open("w") as out:
                out.writelines(through_clush(targets, poll))
            taken, megabytes = seconds_and_megabytes([*words, f"--file={folder}/dump"], folder)
        with closing(sqlite3.connect(folder / "state/monitor.db")) as db:
            (span,) = db.execute("SELECT length(entries) FROM spans").fetchone()
    print(
        f"\n--once with {targets} targets of {ENTRIES:,} entries: {taken:.1f} s, "
        f"{megabytes:.0f} MB, and {span / 1e6:.2f} MB for the span"
    )
    if megabytes > MOST_MEGABYTES:
        raise SystemExit(f"a poll took more than {MOST_MEGABYTES} MB")


def report(_threads: int) -> None:
    measure_jobs([1, 10])
    measure_load(500)


if __name__ == "__main__":
    measure_jobs([int(word) for word in sys.argv[1:]])
