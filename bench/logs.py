"""`inspect` beside bare inflation, and the time and memory of `audit` as the logs multiply."""

import os
import statistics
import struct
import subprocess
import tempfile
import zlib
from pathlib import Path

from commands import seconds, seconds_and_megabytes
from driver import BUILD
from workload import simulate

ROOT = Path(__file__).resolve().parent.parent
PUBLIC = Path(os.environ.get("STRIPECAST_PUBLIC_DATA", ROOT.parent / "shared/data/public"))
PROGRAM = str(BUILD / "stripecast")


def regions(log: Path) -> list[str]:
    """The job, the names, and POSIX, Lustre and STDIO, in a little-endian log of format 3.10."""
    header = log.read_bytes()[:360]
    names = struct.unpack_from("<QQ", header, 24)
    modules = [struct.unpack_from("<QQ", header, 40 + 16 * slot) for slot in (1, 6, 7)]
    return [str(number) for pair in [(360, names[0] - 360), names, *modules] for number in pair]


def report_inspect() -> None:
    log = PUBLIC / "darshan/sample-badost.darshan"
    if not log.exists():
        print("inspect: skipped, since the public data is not here.\n")
        return
    ours = [PROGRAM, "inspect", str(log), "--format", "json"]
    print("| peer | inspect, ms | bare inflation, ms | ratio |\n|---|---|---|---|")
    for peer, program in (("zlib", "bare-inflate"), ("libdeflate", "bare-libdeflate")):
        if not (BUILD / program).exists():
            continue
        bare = [str(BUILD / program), str(log), *regions(log)]
        pairs = [(seconds(ours), seconds(bare)) for _ in range(301)]
        medians = [1e3 * statistics.median(times) for times in zip(*pairs, strict=True)]
        ratio = statistics.median(a / b for a, b in pairs)
        print(f"| {peer} | {medians[0]:.1f} | {medians[1]:.1f} | {ratio:.2f} |")
    print()


def samples(folder: Path) -> list[Path]:
    """The small real logs, and made-up ones that are slow enough for the model to be asked."""
    logs = [*(ROOT / "tests/fixtures/darshan").glob("*.darshan")]
    logs += [log for log in PUBLIC.glob("darshan/*.darshan") if log.stat().st_size < 20_000]
    for number in range(len(logs) // 3):
        logs.append(folder / f"{number}.darshan")
        job = [f"command=app{number}", f"procs={4 + number}", "file=/scratch/a/f", "layout=-1:1"]
        subprocess.run([str(BUILD / "make-log"), str(logs[-1]), *job], check=True)
    return logs


def as_job(log: bytes, job: int) -> bytes | None:
    """The log with another job ID, since copies count once. None unless it is packed with zlib."""
    if log[:2] != b"3." or log[16] != 0:
        return None
    order = "<" if log[8] else ">"
    size, maps, slots, id_at = (1328, 32, 65, 48) if log[:4] == b"3.41" else (360, 24, 17, 32)
    stream = zlib.decompressobj()
    record = bytearray(stream.decompress(log[size:]))
    struct.pack_into(order + "q", record, id_at, job)
    packed = zlib.compress(record)
    growth = size + len(packed) + len(stream.unused_data) - len(log)
    header = bytearray(log[:size])
    for at in range(maps, maps + 16 * slots, 16):
        (offset,) = struct.unpack_from(order + "Q", header, at)
        struct.pack_into(order + "Q", header, at, offset and offset + growth)
    return bytes(header) + packed + stream.unused_data


def write_jobs(tree: Path, logs: list[Path], numbers: range) -> None:
    """Each round through the logs has job IDs of its own, and there is a folder for each 1,000."""
    contents = [content for log in logs if as_job(content := log.read_bytes(), 1)]
    for number in numbers:
        folder = tree / str(number // 1000)
        folder.mkdir(parents=True, exist_ok=True)
        log = as_job(contents[number % len(contents)], 1 + number // len(contents))
        (folder / f"{number}.darshan").write_bytes(log or b"")


def report_audit(threads: int, folder: Path) -> None:
    table, model, tree = folder / "runs.csv", str(folder / "model"), folder / "logs"
    simulate(528).write(table)
    seconds([PROGRAM, "train", str(table), "-o", model])
    logs = samples(folder)
    audit = [PROGRAM, "audit", str(tree), "-m", model, "--threads", str(threads), "--format=json"]
    print("| logs | audit, s | MB |\n|---|---|---|")
    written = 0
    for count in (1000, 10_000, 100_000):
        write_jobs(tree, logs, range(written, count))
        written = count
        taken, megabytes = seconds_and_megabytes(audit, folder)
        print(f"| {count:,} | {taken:.1f} | {megabytes:.0f} |", flush=True)


def report(threads: int) -> None:
    report_inspect()
    with tempfile.TemporaryDirectory() as folder:
        report_audit(threads, Path(folder))
