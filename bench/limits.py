"""The stated limits, at and just past them, and each command at ten times a large site's size.

All run under a cap on memory and time. It fails if one that should work does not, or if input past
a limit is not refused.
"""

import contextlib
import resource
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable
from pathlib import Path

from driver import BUILD
from forecast import write_copies
from logs import write_jobs
from workload import simulate

MOST_BYTES, MOST_SECONDS = 6 << 30, 300
ROOT = Path(__file__).resolve().parents[1]
MODEL = f"-m{ROOT}/tests/fixtures/models/v1-curve.model"
FORECASTER = f"-m{ROOT}/tests/fixtures/forecasters/v1-shared.model"
JOBS = "experiment,job,start_s,end_s,stripe_count,targets"
LOG = ROOT / "tests/fixtures/darshan/run-26.darshan"


def table(header: str, rows: Iterable[str], name: str = "in") -> str:
    with open(name, "w") as out:
        out.write(header + "\n")
        out.writelines(row + "\n" for row in rows)
    return name


def runs(rows: Iterable[str], more: str = "") -> str:
    return "summarize " + table(f"ost_number,bandwidth{more}", rows)


def features(n: int) -> str:
    words = runs((f"{c},5" + ",1" * n for c in (1, 2)), "".join(f",f{i}" for i in range(n)))
    return words + "".join(f" --feature=f{i}" for i in range(n))


def predict(rows: Iterable[str]) -> str:
    return f"forecast predict {FORECASTER} --format=csv --jobs={table(JOBS, rows)}"


def requests(n: int) -> str:
    transfers = table("job,bytes,start_s,end_s", ("a,1,0,1" for _ in range(n)), "transfers")
    return f"{predict(['1,a,0,1,1,'])} --transfers={transfers}"


def sections(n: int) -> str:
    lines = (f"[s{i}]\nmodel = {MODEL[2:]}\nfilesystem = scratch" for i in range(n))
    return f"describe --filesystem=s0 --config={table('', lines)}"


def policy(n: int) -> str:
    lines = [f"model = {MODEL[2:]}", f"targets = 1-{n}"]
    return f"d --check --config={table('[scratch]', lines)}"


def many_logs(n: int) -> str:
    write_jobs(Path(f"logs{n}"), [Path(LOG)], range(n))
    return f"logs{n}"


def made_log(*keys: str) -> str:
    subprocess.run([BUILD / "make-log", "in", *keys], check=True)
    return "inspect in"


LIMITS: list[tuple[str, int, Callable[[int], str]]] = [
    ("rows", 10**7, lambda n: runs(f"{1 + i % 2},5" for i in range(n))),
    ("columns", 1024, lambda n: runs(["1,5" + ",1" * (n - 2)], ",x" * (n - 2))),
    ("a count", 10**5, lambda n: runs([f"{n},5"])),
    ("layouts of a pattern", 16384, lambda n: runs(f"{i + 1},5" for i in range(n))),
    ("features of your own", 8, features),
    (
        "values of a category",
        32,
        lambda n: runs((f"1,5,v{i}" for i in range(n)), ",k") + " --feature=k",
    ),
    ("counts to choose from", 2048, lambda n: f"advise {MODEL} --nodes=1 --counts=1-{n}"),
    (
        "processes of a log",
        1 << 24,
        lambda n: made_log(f"procs={n}", "file=/f", "bytes=1G", "request=1M", "seconds=1"),
    ),
    ("logs on a side", 64, lambda n: f"compare {many_logs(n)} {LOG}"),
    ("sections", 64, sections),
    ("jobs of a trace", 2 * 10**6, lambda n: predict(f"{i // 4},{i},0,0.5,1," for i in range(n))),
    ("jobs at a time", 10**5, lambda n: predict(f"1,{i},0,0.5,1," for i in range(n))),
    ("targets of a job", 4096, lambda n: predict([f"1,a,0,1,{n}," + "+".join(map(str, range(n)))])),
    ("requests", 5 * 10**7, requests),
    (
        "applications",
        10**5,
        lambda n: f"simulate usual.csv --apps={n} --targets=1000 --allocator=aware",
    ),
    ("simulated targets", 10**4, lambda n: f"simulate usual.csv --apps=2000 --targets={n}"),
    ("targets of a policy", 10**4, policy),
]


def attempt(line: str) -> tuple[int, str, str]:
    """The status, the errors, and the cost. A line that starts with d is for the service."""
    words = line.split()
    words = (
        [f"{BUILD}/stripecastd", *words[1:]] if words[0] == "d" else [f"{BUILD}/stripecast", *words]
    )
    start = time.perf_counter()
    result = subprocess.run(
        ["time", "-q", "-f", "%M", "-o", "peak", "timeout", str(MOST_SECONDS), *words],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (MOST_BYTES, MOST_BYTES)),
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
    )
    megabytes = int(Path("peak").read_text()) * 1024 / 1e6
    return (
        result.returncode,
        result.stderr,
        f"{time.perf_counter() - start:.1f} s, {megabytes:.0f} MB",
    )


def report(threads: int) -> None:
    failures = []
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        simulate(528).write(Path("usual.csv"))
        print("| limit | value | at it | refused past it |\n|---|---|---|---|")
        for name, most, make in LIMITS:
            (status, errors, cost), past = attempt(make(most)), attempt(make(most + 1))
            if status != 0 or past[0] not in (1, 2) or str(most) not in past[1].replace(",", ""):
                failures.append(f"{name}: {status} {errors[-300:]} / {past[0]} {past[1][-300:]}")
            print(f"| {name} | {most:,} | {cost} | {past[2]} |", flush=True)

        simulate(5280).write(Path("large.csv"))
        write_copies(Path(), 10)
        print("\n| ten times the usual | cost |\n|---|---|")
        for line in (
            "train large.csv -o model",
            "advise -m model --patterns large.csv --format=csv",
            "summarize large.csv",
            "evaluate large.csv",
            "report large.csv -o page.html",
            "calibrate --replay large.csv --max-runs=2500 -o drawn.csv",
            "simulate large.csv --apps=200 --targets=200 --trials=200",
            f"audit {many_logs(100000)} -m model --ppn=2",
            "forecast train . --step=0.5 -o forecaster",
            "forecast evaluate . --step=0.5 --algorithm=shared,tree",
            "forecast predict -m forecaster --jobs=jobs.csv --transfers=transfers.csv",
        ):
            status, errors, cost = attempt(f"{line} --threads={threads}")
            failures += [f"{line}: {status} {errors[-300:]}"] if status != 0 else []
            print(f"| {line} | {cost} |", flush=True)
    if failures:
        raise RuntimeError("\n".join(failures))
