"""The time and memory of `audit` as the logs multiply."""

import os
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
    with tempfile.TemporaryDirectory() as folder:
        report_audit(threads, Path(folder))
