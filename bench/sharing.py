"""The simulator at scale, the service under load, and what `run` adds to a job."""

import json
import os
import shutil
import socket
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from commands import JOB, seconds
from driver import BUILD
from workload import simulate

PROGRAM = str(BUILD / "stripecast")

# The quickest file system that there could be, so that the time is ours.
SITE_COMMAND = """#!/bin/sh
case $1 in
get) read -r count <"${2%/.stripecast-sample*}/count" && echo "count=$count" ;;
set) echo "$3" >"$2/count" && : >"$2/was-set" ;;
restore) echo "${3%:*}" >"$2/count" ;;
esac
"""


@contextmanager
def running(words: list[object], ready: Path) -> Iterator[None]:
    with subprocess.Popen(list(map(str, words)), stderr=subprocess.DEVNULL) as process:
        try:
            while not ready.exists():
                if process.poll() is not None:
                    raise RuntimeError(f"{words[0]} did not start")
                time.sleep(0.05)
            yield
        finally:
            process.terminate()


def munged(folder: Path) -> list[object]:
    key = folder / "key"
    key.write_bytes(os.urandom(128))
    key.chmod(0o600)
    files = [f"--{name}={folder / name}" for name in ("pid-file", "seed-file")]
    program = shutil.which("munged", path=os.environ["PATH"] + ":/usr/sbin")
    return [program, "-Ff", f"--socket={folder / 'munge'}", f"--key-file={key}", *files]


def time_run(folder: Path) -> float:
    """Each job finds another layout, and so has to set and record its own."""
    (folder / "out").mkdir()
    words = ["env", f"STRIPECAST_STATE={folder}/saved", PROGRAM, "run", "-q", *JOB[:-1]]
    words += [f"--config={folder}/conf", f"--dir={folder}/out", "--force", "--", "true"]
    taken = []
    for _ in range(51):
        (folder / "out/count").write_text("99\n")
        taken.append(seconds(words) - seconds(["env", "true"]))
        (folder / "out/was-set").unlink()  # fails if no layout was set
    return statistics.median(taken)


def publish_load(folder: Path) -> None:
    """As large as the collector makes it for 1,000 targets, of which 1 in 50 is slow."""
    unknown = ["name", "server", "peak_mib_s", "slowness", "served_at", "slow_at", "slow_polls"]
    same = {**dict.fromkeys(unknown), "calls": [1, 1], "busy_s": [1, 1], "served": [[1] * 5] * 2}
    targets = [
        {**same, "index": t, "health": "up" if t % 50 else "slow", "mib_s": [t % 97, 4]}
        for t in range(1000)
    ]
    jobs = [[str(j // 8), j // 80, j % 1000, 0, 1] for j in range(4000)]
    load = {"version": 1, "time": time.time(), "span_s": 30, "stale_after_s": 3600}
    (folder / "load.json").write_text(json.dumps({**load, "targets": targets, "jobs": jobs}))


def report(threads: int) -> None:
    with tempfile.TemporaryDirectory() as name, socket.socket() as finder:
        folder = Path(name)
        simulate(528).write(folder / "runs.csv")
        words = [PROGRAM, "simulate", f"{folder}/runs.csv", f"--threads={threads}", "-q"]
        taken = seconds([*words, "--apps=10000", "--targets=1000"])
        print(f"simulate, 10,000 applications on 1,000 targets, every strategy: {taken:.1f} s\n")
        seconds([PROGRAM, "train", f"{folder}/runs.csv", "-q", f"-o{folder}/model"])
        (folder / "command").write_text(SITE_COMMAND)
        lines = ["[bench]", "model = model", f"path = {folder}", "max_leases_per_user = 9000"]
        lines += [f"command = sh {folder}/command", f"service = {folder}/socket"]
        lines += [f"munge_socket = {folder}/munge", f"monitor_state = {folder}"]
        publish_load(folder)
        lines += [f"targets = {4 * s}-{4 * s + 3} on oss{s}" for s in range(250)]
        (folder / "conf").write_text("\n".join(lines))
        finder.bind(("127.0.0.1", 0))
        port = finder.getsockname()[1]
        finder.close()
        service: list[object] = [BUILD / "stripecastd", f"--config={folder}/conf", f"--port={port}"]
        service += [f"--state={folder}/state", f"--socket={folder}/socket"]
        with running(munged(folder), folder / "munge"), running(service, folder / "socket"):
            print("With 5,000 leases and measured load on 1,000 targets, and 4 clients:\n")
            print("| door | decisions a second | with their releases | median, ms | 99%, ms |")
            print("|---|---|---|---|---|")
            for door, address in ("socket", f"{folder}/socket"), ("TCP", f"127.0.0.1:{port}"):
                for kind in "counts", "placed":
                    load = [str(BUILD / "service-load"), address, f"{folder}/munge", "4", kind]
                    print(f"| {door}, {kind} | {subprocess.check_output(load, text=True)[:-1]} |")
            print(f"\nrun adds {1e3 * time_run(folder):.0f} ms, with its calls of the file system")
