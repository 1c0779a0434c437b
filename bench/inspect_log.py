"""`inspect` beside processes that only inflate the same log."""

import statistics
import struct
from pathlib import Path

from commands import seconds
from driver import BUILD
from logs import PROGRAM, PUBLIC


def regions(log: Path) -> list[str]:
    """The job, the names, and POSIX, Lustre and STDIO, in a little-endian log of format 3.10."""
    header = log.read_bytes()[:360]
    names = struct.unpack_from("<QQ", header, 24)
    modules = [struct.unpack_from("<QQ", header, 40 + 16 * slot) for slot in (1, 6, 7)]
    return [str(number) for pair in [(360, names[0] - 360), names, *modules] for number in pair]


def report(_threads: int) -> None:
    log = PUBLIC / "darshan/sample-badost.darshan"
    if not log.exists():
        print("inspect: skipped, since the public data is not here.")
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
