"""`report` and `advise --patterns` on 60,000 rows. No other tool does their work."""

import os
import tempfile
from pathlib import Path

from commands import seconds
from driver import BUILD
from workload import COUNTS, simulate

ROWS = 60_000


def timed(words: list[str], runs: int) -> str:
    """The least time on the clock and of the processor, as two cells."""
    times = []
    for _ in range(runs):
        before = os.times()
        taken = seconds(words)
        after = os.times()
        user = after.children_user - before.children_user
        times.append((taken, user + after.children_system - before.children_system))
    return " | ".join(f"{min(kind):.2f}" for kind in zip(*times, strict=True))


def report(threads: int) -> None:
    program, common = str(BUILD / "stripecast"), ["-q", f"--threads={threads}"]
    print(f"| {ROWS:,} rows | different patterns | s | processor, s |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        table, jobs, model, page = (
            Path(folder, n) for n in ("runs.csv", "jobs.csv", "m", "p.html")
        )
        simulate(528).write(table)
        seconds([program, "train", str(table), "-o", str(model), *common])
        simulate(ROWS).write_patterns(jobs)
        for form in ("text", "csv"):
            advise = [program, "advise", "-m", str(model), "--patterns", str(jobs), *common]
            cells = timed([*advise, "--format", form], 3)
            print(f"| `advise --patterns`, {form} | {ROWS:,} | {cells} |", flush=True)
        for repeats in (1, 4, 10):
            patterns = ROWS // repeats // len(COUNTS)
            simulate(patterns).write(table, repeats)
            advise = [program, "advise", "-m", str(model), "--patterns", str(table), *common]
            cells = timed([*advise, "--format", "csv"], 3)
            print(f"| `advise --patterns`, csv | {patterns:,} | {cells} |")
            cells = timed([program, "report", str(table), "-o", str(page), *common], 1)
            print(f"| `report` | {patterns:,} | {cells} |", flush=True)
