"""`monitor replay` on real daily runs, and on a simulated year of a busy file system."""

import csv
import json
import math
import os
import random
import statistics
import subprocess
import tempfile
from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from commands import seconds_and_megabytes
from driver import BUILD

ROOT = Path(__file__).resolve().parent.parent
PUBLIC = Path(os.environ.get("STRIPECAST_PUBLIC_DATA", ROOT.parent / "shared/data/public"))
PROGRAM = str(BUILD / "stripecast")
DAY = 86400
START = 1735689600

# Model-labelled, from charts of the runs: each change's first day, and its last if it ended.
LABELS = {
    "edison-scratch1": [("2017-08-04", "")],
    "edison-scratch2": [
        ("2017-04-05", "2017-04-14"),
        ("2017-06-30", "2017-07-17"),
        ("2017-08-04", ""),
    ],
    "mira-fs1": [("2017-11-08", "2017-12-20")],
}


def day_of(text: str) -> float:
    whole = text.removesuffix("Z") if "T" in text else f"{text}T00:00:00"
    return datetime.fromisoformat(f"{whole}+00:00").timestamp() / DAY


def replay(table: Path) -> Any:
    words = [PROGRAM, "monitor", "replay", str(table), "--format", "json"]
    return json.loads(subprocess.run(words, check=True, capture_output=True).stdout)


def replay_without_runs(table: Path) -> Any:
    """All but the runs are on the first line."""
    words = [PROGRAM, "monitor", "replay", "-q", str(table), "--format", "json"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout
        head = process.stdout.readline()
        process.kill()
    return json.loads(head + "]}")


def accuracy(table: Path, runs: list[Any]) -> str:
    """After the first 30 days, against the median of the pattern's last seven runs."""
    history: dict[tuple[str, ...], list[float]] = defaultdict(list)
    ours, theirs, held = [], [], []
    rows = list(csv.DictReader(table.read_text().splitlines()))
    first = day_of(rows[0]["time"])
    for row, run in zip(rows, runs, strict=True):
        time, got = day_of(row.pop("time")), float(row.pop("bandwidth"))
        earlier = history[tuple(row.values())]
        if earlier and time >= first + 30:
            ours.append(abs(run["mib_s"] - got) / got)
            theirs.append(abs(statistics.median(earlier[-7:]) - got) / got)
            held.append(run["low"] <= got <= run["high"])
        earlier.append(got)
    cells = [
        f"{mean(ours):.1%} ({mean(ours) / mean(theirs):.2f})"
        for mean in (statistics.median, statistics.fmean)
    ]
    return f"{len(ours):,} | {cells[0]} | {cells[1]} | {statistics.fmean(held):.1%}"


def alarms(labels: list[tuple[str, str]], changes: list[Any]) -> str:
    """An alarm within 14 days after a label's first or last day belongs to it."""
    others = [day_of(change["detected"]) for change in changes]
    delays, ends = [], 0
    for first, last in labels:
        found = [day for day in others if 0 <= day - day_of(first) <= 14]
        delays.append(f"{found[0] - day_of(first):.1f}" if found else "missed")
        others = [day for day in others if not found or day != found[0]]
        ended = [day for day in others if last and 0 <= day - day_of(last) <= 14][:1]
        ends += len(ended)
        others = [day for day in others if day not in ended]
    return f"{', '.join(delays)} | {ends} | {len(others)}"


def report_daily_runs() -> None:
    if not (PUBLIC / "daily-runs").exists():
        print("Daily runs: skipped, since the public data is not here.\n")
        return
    print("| measured | runs | median error (ratio) | mean error (ratio) | in range ", end="")
    print("| days to each change | ends | other alarms |\n" + "|---" * 8 + "|")
    for name, labels in LABELS.items():
        table = PUBLIC / f"daily-runs/{name}.csv"
        result = replay(table)
        print(f"| {name} | {accuracy(table, result['runs'])} ", end="")
        print(f"| {alarms(labels, result['changes'])} |")
    print()


@dataclass
class Year:
    """From day 200 on, `slowed` runs at half its speed."""

    slowed: str
    runs_a_day: int = 1000
    patterns: int = 5000
    targets: int = 64
    seed: int = 1


def simulate(year: Year, table: Path) -> None:
    """Few patterns run often, and most rarely. Days and hours are good or bad for all, a run in 25
    is hit by another job, and the slowest of a run's neighbouring targets sets its pace."""
    draw = random.Random(year.seed)
    kinds = [
        (draw.choice([1, 1, 4, 4, 8, 16]), draw.gauss(7, 1), draw.uniform(0.08, 0.35))
        for _ in range(year.patterns)
    ]
    weights = [1 / (rank + 1) for rank in range(year.patterns)]
    chosen = draw.choices(range(year.patterns), weights, k=365 * year.runs_a_day)
    day_luck = hour_luck = 0.0
    with table.open("w") as out:
        out.write("time,application,operation,stripe_count,targets,bandwidth\n")
        for number, kind in enumerate(chosen):
            if number % year.runs_a_day == 0:
                day_luck = 0.5 * day_luck + draw.gauss(0, 0.05)
            if number % (year.runs_a_day // 24) == 0:
                hour_luck = 0.6 * hour_luck + draw.gauss(0, 0.08)
            count, level, spread = kinds[kind]
            first = draw.randrange(year.targets)
            targets = [(first + step) % year.targets for step in range(count)]
            speed = level + day_luck + hour_luck + draw.gauss(0, spread)
            speed -= draw.expovariate(1) * (draw.random() < 0.04)
            is_hit = {"a pattern": kind == 20, "a target": 7 in targets, "all": True}
            if number >= 200 * year.runs_a_day and is_hit.get(year.slowed):
                speed -= math.log(2)
            out.write(
                f"{START + number * DAY // year.runs_a_day},app{kind},"
                f"{'read' if kind % 3 == 0 else 'write'},{count},"
                f"{'+'.join(map(str, targets))},{math.exp(speed):.4f}\n"
            )


def judge(year: Year, folder: Path) -> str:
    table = folder / "year.csv"
    simulate(year, table)
    words = [PROGRAM, "monitor", "replay", "-q", str(table)]
    seconds, megabytes = seconds_and_megabytes(words, folder)
    result = replay_without_runs(table)
    key, value = {
        "a pattern": ("application", "app20"),
        "a target": ("target", 7),
        "all": ("kind", "operation"),
    }.get(year.slowed, ("kind", "none"))
    step = START / DAY + 200
    later = [c for c in result["changes"] if day_of(c["detected"]) >= step]
    found = [c for c in later if any(p.get(key) == value for p in c["parts"])][:1]
    delay = f"{day_of(found[0]['detected']) - step:.1f}" if found else "none found"
    named = {p.get("target") for c in result["changes"] for p in c["parts"]} - {None}
    coverage = result["filesystems"][0]["score"]["levels"]["all"]["coverage"]
    return (
        f"| {year.slowed} | {365 * year.runs_a_day:,} | {delay} | {sorted(named)} "
        f"| {len(result['changes']) - len(found)} | {coverage:.1%} "
        f"| {seconds:.1f} s, {megabytes:.0f} MB |"
    )


def report(_threads: int) -> None:
    report_daily_runs()
    print("| simulated, at half speed | runs | days to find it | targets named ", end="")
    print("| other alarms | in range | replay |\n" + "|---" * 7 + "|")
    years = [Year(slowed) for slowed in ("nothing", "a pattern", "a target", "all")]
    with tempfile.TemporaryDirectory() as folder:
        for year in [*years, Year("a target", runs_a_day=10000)]:
            print(judge(year, Path(folder)), flush=True)
