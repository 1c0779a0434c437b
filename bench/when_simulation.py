"""Simulates checkpoints that follow `forecast when`, on one target that its jobs share equally.

Run it as: STRIPECAST_BUILD=build python3 bench/when_simulation.py
"""

import json
import random
import statistics
import tempfile
from pathlib import Path

from on_testbed import Row, stripecast, write_table

PERIOD, BURST, ALONE, WINDOW, TICK = 300.0, 120.0, 15.0, 300.0, 0.25
TARGET_MIB_S = 100
TRIALS = 200

Bursts = list[tuple[float, float]]


def bursts_of(kind: str, draw: random.Random) -> Bursts:
    bursts, start = [], 0.0
    while start < 16 * PERIOD:
        length, pause = BURST, PERIOD - BURST
        if kind == "10% jitter":
            length, pause = length * draw.gauss(1, 0.1), pause * draw.gauss(1, 0.1)
        if kind == "no rhythm":
            length, pause = draw.expovariate(1 / length), draw.expovariate(1 / pause)
        bursts.append((start, start + length))
        start += length + pause
    return bursts


def save(folder: Path, bursts: Bursts) -> None:
    write_table(folder / "jobs.csv", [{"job": "a", "start_s": 0, "end_s": "", "targets": "0"}])
    common = {"job": "a", "rank": 0, "bytes": TARGET_MIB_S << 20}
    seconds = [t for start, end in bursts for t in range(round(start), round(end))]
    write_table(
        folder / "transfers.csv", [{**common, "start_s": t, "end_s": t + 1} for t in seconds]
    )


def ask(folder: Path, moment: float, seed: int) -> Row:
    flags = [f"--totaldata={ALONE * TARGET_MIB_S:.0f}M", "--on=0", f"--alone={ALONE}"]
    flags += [f"--within={WINDOW}", f"--at={moment}", f"--seed={seed}", "--format=json"]
    answer: Row = json.loads(stripecast("forecast", "when", folder, *flags))
    return answer


def mean_seconds(starts: list[float], bursts: Bursts) -> float:
    left, time, total = [ALONE] * len(starts), min(starts), 0.0
    while max(left) > 0:
        active = [i for i, start in enumerate(starts) if start <= time and left[i] > 0]
        jobs = len(active) + any(start <= time < end for start, end in bursts)
        for i in active:
            left[i] -= TICK / jobs
        total += TICK * len(active)
        time += TICK
    return total / len(starts)


def trial(folder: Path, kind: str, writers: int, draw: random.Random) -> list[float]:
    bursts = bursts_of(kind, draw)
    save(folder, bursts)
    moment = draw.uniform(8, 12) * PERIOD
    answers = [ask(folder, moment, draw.randrange(1 << 30)) for _ in range(writers)]
    advised = [a["start_s"] + (a["stagger_s"] if writers > 1 else 0) for a in answers]
    at_random = [moment + draw.uniform(0, WINDOW) for _ in answers]
    seconds = [mean_seconds(starts, bursts) for starts in ([moment] * writers, at_random, advised)]
    return [*seconds, 100 * answers[0]["worth_waiting"]]


def main() -> None:
    print("| other job | writers | s at once | s at random | s as advised | % told to wait |")
    print("|---|---|---|---|---|---|")
    kinds = "periodic", "10% jitter", "no rhythm"
    cases = [*((kind, writers) for writers in (1, 4) for kind in kinds), ("periodic", 12)]
    with tempfile.TemporaryDirectory() as folder:
        for kind, writers in cases:
            draw = random.Random(1)
            trials = [trial(Path(folder), kind, writers, draw) for _ in range(TRIALS)]
            means = " | ".join(f"{statistics.fmean(column):.1f}" for column in zip(*trials))
            print(f"| {kind} | {writers} | {means} |")


main()
