"""Writes checkpoints on the testbed beside periodic jobs, at the advised time and at a random one.

Two pairs of targets have jobs on the same schedule. In each window one gets a checkpoint at the
advised time, and the other at a random time. They swap these roles after each window. Run it as:
scripts/test-system build python3 bench/when_trial.py FOLDER
"""

import argparse
import json
import math
import os
import random
import statistics
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from on_testbed import SITE_COMMAND, Row, stripecast, write_table

TESTBED = os.environ["TESTBED"]
PERIODS = (10.0, 13.0)
BURST_MIB_PER_SECOND_OF_PERIOD = 6
REQUEST_MIB, CHECKPOINT_MIB = 2, 32
WINDOW, ROUND = 12.0, 17.0
REQUEST = os.urandom(REQUEST_MIB << 20)


@dataclass
class Lane:
    """Two targets, with a periodic job's file and a checkpoint's, each on a mount of its own."""

    number: int
    requests: list[tuple[float, float]] = field(default_factory=list)

    @property
    def targets(self) -> str:
        return f"{2 * self.number}+{2 * self.number + 1}"

    def path(self, is_checkpoint: bool) -> str:
        mount = self.number % 2 + 2 * is_checkpoint
        return f"{TESTBED}/mnt/{mount}/when.{self.number}.{int(is_checkpoint)}"

    def create(self) -> None:
        for path in (self.path(False), self.path(True)):
            layout = ["2", str(1 << 20), self.targets.replace("+", ",")]
            subprocess.run([SITE_COMMAND, "create", path, *layout], check=True)

    def write(self, mib: int, is_checkpoint: bool) -> float:
        first = time.time()
        with open(self.path(is_checkpoint), "r+b", buffering=0) as file:
            for _ in range(mib // REQUEST_MIB):
                start = time.time()
                file.write(REQUEST)
                os.fsync(file.fileno())
                if not is_checkpoint:
                    self.requests.append((start, time.time()))
        return time.time() - first


def sleep_until(moment: float) -> None:
    time.sleep(max(moment - time.time(), 0))


def run_periodic(lane: Lane, origin: float, stop: threading.Event) -> None:
    period = PERIODS[lane.number // 2]
    bursts = 0
    while not stop.wait(max(origin + bursts * period - time.time(), 0)):
        lane.write(round(BURST_MIB_PER_SECOND_OF_PERIOD * period), False)
        bursts += 1


def ask(folder: Path, lane: Lane, origin: float, alone: float, seed: int) -> Row:
    folder = folder / str(lane.number)
    folder.mkdir(exist_ok=True)
    job = {"job": "periodic", "start_s": origin, "end_s": "", "targets": lane.targets}
    write_table(folder / "jobs.csv", [job])
    common = {"job": "periodic", "rank": 0, "bytes": len(REQUEST)}
    rows = [{**common, "start_s": start, "end_s": end} for start, end in list(lane.requests)]
    write_table(folder / "transfers.csv", rows)
    flags = [f"--totaldata={CHECKPOINT_MIB}M", f"--on={lane.targets}", f"--alone={alone}"]
    flags += [f"--within={WINDOW}", f"--at={time.time()}", f"--seed={seed}", "--format=json"]
    answer: Row = json.loads(stripecast("forecast", "when", folder, *flags))
    return answer


def checkpoint(lane: Lane, start: float) -> float:
    sleep_until(start)
    return lane.write(CHECKPOINT_MIB, True)


def play(
    folder: Path, twins: list[Lane], origin: float, alone: float, moments: list[float]
) -> list[Row]:
    draw = random.Random(twins[0].number)
    rows = []
    with ThreadPoolExecutor() as pool:
        for number, moment in enumerate(moments):
            advised, other = twins[:: -1 if number % 2 else 1]
            sleep_until(moment)
            at_random = pool.submit(checkpoint, other, moment + draw.uniform(0, WINDOW))
            answer = ask(folder, advised, origin, alone, number)
            seconds = checkpoint(advised, answer["start_s"])
            row = {"verdict": answer["verdict"], "wait_s": answer["wait_s"], **answer["then"]}
            rows.append({**row, "advised_s": seconds, "random_s": at_random.result()})
    return rows


def report(rows: list[Row], alone: float) -> None:
    gains = [math.log(row["random_s"] / row["advised_s"]) for row in rows]
    draw = random.Random(1)
    means = sorted(statistics.fmean(draw.choices(gains, k=len(gains))) for _ in range(10000))
    ratio, low, high = map(math.exp, (statistics.fmean(gains), means[250], means[9749]))
    advised, other = (
        statistics.fmean(row[key] for row in rows) for key in ("advised_s", "random_s")
    )
    print(f"{len(rows)} pairs: {alone:.2f} s alone, {advised:.2f} s advised, {other:.2f} s random")
    print(f"{ratio:.2f} times as fast (95% bootstrap interval {low:.2f} to {high:.2f}, measured)")
    error = statistics.fmean(abs(row["expected"] / row["advised_s"] - 1) for row in rows)
    inside = sum(row["low"] <= row["advised_s"] <= row["high"] for row in rows)
    print(f"predicted seconds: off by {error:.1%} on average, {inside} within their 80% range")
    print(f"told to wait: {sum(row['verdict'] == 'wait' for row in rows)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="for the results; it must be new")
    parser.add_argument("--windows", type=int, default=10)
    parser.add_argument("--warm-up", type=float, default=45, help="seconds before the first")
    arguments = parser.parse_args()
    arguments.folder.mkdir()
    lanes = [Lane(number) for number in range(2 * len(PERIODS))]
    stop = threading.Event()
    with ThreadPoolExecutor(2 * len(lanes)) as pool:
        list(pool.map(Lane.create, lanes))
        alone = statistics.median(t for _ in range(2) for t in pool.map(checkpoint, lanes, [0] * 4))
        origin = time.time()
        jobs = [pool.submit(run_periodic, lane, origin, stop) for lane in lanes]
        moments = [origin + arguments.warm_up + ROUND * k for k in range(arguments.windows)]
        try:
            twins = (lanes[:2], lanes[2:])
            plays = [pool.submit(play, arguments.folder, t, origin, alone, moments) for t in twins]
            rows = [row for each in plays for row in each.result()]
        finally:
            stop.set()
        for job in jobs:
            job.result()
    for lane in lanes:
        os.unlink(lane.path(False))
        os.unlink(lane.path(True))
    write_table(arguments.folder / "results.csv", rows)
    report(rows, alone)


main()
