"""The time and memory that a poll takes to be parsed and metered. Every entry has new bytes."""

import os
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from driver import BUILD

REAL = Path(__file__).resolve().parents[1] / "tests/fixtures/dumps/job-stats-2.17.txt"
ENTRIES, STEP = 1000, 1 << 20
MOST_SECONDS, MOST_MEGABYTES = 5, 200


def job_id(target: int, entry: int) -> str:
    """A job is on four targets."""
    return f"{4000000 + target // 4 * ENTRIES + entry}:{2000 + entry}:node{entry}"


def job_stats(targets: int, poll: int, prefix: str = "") -> Iterator[str]:
    """Repeats an entry of a real Lustre 2.17."""
    lines = REAL.read_text().split("- job_id:")[1].splitlines()[1:]
    lines = [line for line in lines if line.startswith("  ")]
    counter = "  write_bytes:     { samples: %11d, unit: bytes, min: 1, max: 1, sum: %16d }"
    lines = [counter % (poll, poll * STEP) if "write_bytes" in line else line for line in lines]
    for target in range(targets):
        host = prefix.format(target // 4)
        body = "".join(f"{host}{line}\n" for line in lines)
        yield f"{host}obdfilter.fs-OST{target:04x}.job_stats=\n{host}job_stats:\n"
        for entry in range(ENTRIES):
            yield f'{host}- job_id:          "{job_id(target, entry)}"\n{body}'


def through_clush(targets: int, poll: int) -> Iterator[str]:
    return job_stats(targets, poll, "oss{}: ")


def answer(targets: int, poll: int) -> Iterator[str]:
    yield '{"status":"success","data":{"resultType":"matrix","result":['
    for operation, value in (("read", 0), ("write", poll * STEP)):
        for target in range(targets):
            for entry in range(ENTRIES):
                comma = "" if (operation, target, entry) == ("read", 0, 0) else ","
                yield (
                    f'{comma}{{"metric":{{"__name__":"lustre_job_{operation}_bytes_total",'
                    f'"component":"ost","instance":"oss{target // 4}:9169","job":"lustre",'
                    f'"jobid":"{job_id(target, entry)}","target":"fs-OST{target:04x}"}},'
                    f'"values":[[{1799999970 + 30 * poll},"{value}"]]}}'
                )
    yield "]}}"


def measure(name: str, form: Callable[[int, int], Iterator[str]], targets: int) -> bool:
    """Whether it is within the budget. The dumps come through pipes, as a command's would."""
    with tempfile.TemporaryDirectory() as folder:
        first, second, peak = (Path(folder) / part for part in ("first", "second", "peak"))
        os.mkfifo(first)
        os.mkfifo(second)
        words = ["time", "-f", "%M", "-o", peak, BUILD / "meter-poll", first, second]
        with subprocess.Popen(list(map(str, words)), stdout=subprocess.PIPE, text=True) as process:
            for poll, path in ((1, first), (2, second)):
                with path.open("w", buffering=1 << 16) as out:
                    size = sum(map(out.write, form(targets, poll))) / 1e6
            seconds, rows, counted = process.communicate()[0].split()
        if int(rows) != targets * ENTRIES or int(counted) != targets * ENTRIES * STEP:
            raise SystemExit(f"{name}: {rows} rows with {counted} bytes are wrong")
        megabytes = int(peak.read_text()) * 1024 / 1e6
    print(f"| {name} | {targets:,} | {size:,.0f} | {float(seconds):.1f} | {megabytes:,.0f} |")
    return float(seconds) <= MOST_SECONDS and megabytes <= MOST_MEGABYTES


def report(_threads: int) -> None:
    print("| Poll | Targets, of 1,000 entries | Dump, MB | Seconds | Memory, MB |")
    print("|---|---|---|---|---|")
    is_within = measure("`job_stats` through `clush`", through_clush, 500)
    is_within &= measure("Prometheus's answer", answer, 500)
    measure("`job_stats`", job_stats, 5000)
    if not is_within:
        raise SystemExit(f"a poll took more than {MOST_SECONDS} s or {MOST_MEGABYTES} MB")
