"""Runs a fifth job beside four others, once with random settings and once as `forecast tune` says.

Run it on the testbed that the example's traces came from:
TB_TARGETS=4 TB_NODES=5 TB_DIRTY_MIB=2 scripts/test-system build python3 bench/tune_trial.py FOLDER
"""

import argparse
import json
import math
import os
import random
import statistics
from pathlib import Path

from on_testbed import PLACING, Row, read_table, stripecast, write_table

TRACES = Path(__file__).resolve().parents[1] / "examples/traces"
TARGETS, MIB_A_JOB = 4, 40
KIB = 1024


def random_job(chance: random.Random, number: int, start: float) -> Row:
    """As the preset `testbed` draws them."""
    alignment = chance.randint(1, 8)
    count = chance.randint(1, TARGETS)
    return {
        "job": number,
        "start_s": round(start, 2),
        "end_s": "",
        "stripe_count": count,
        "stripe_size": chance.randint(1, 8) * 256 * KIB,
        "cb_nodes": chance.randint(1, 4),
        "cb_buffer_size": chance.randint(1, 8) * 256 * KIB,
        "align_threshold": alignment * KIB,
        "align_boundary": alignment * 128 * KIB,
        "chunk_size": chance.randint(1, 8) * 256 * KIB,
        "targets": "+".join(map(str, chance.sample(range(TARGETS), count))),
    }


def plan_pair(folder: Path, chance: random.Random, number: int) -> list[list[Row]]:
    """Both get their targets at random, so that only the settings differ."""
    jobs, start = [], 0.0
    for job in range(1, 6):
        jobs.append(random_job(chance, job, start))
        start += chance.uniform(0.5, 1.5)
    write_table(folder / "running.csv", jobs[:4])
    question = ["-m", folder / "model", "--jobs", folder / "running.csv", "--format=json"]
    answer = json.loads(stripecast("forecast", "tune", *question, "--at", jobs[4]["start_s"]))
    chosen = next(proposal for proposal in answer["proposals"] if proposal["chosen"])
    tuned = {key: chosen.get(key, value) for key, value in jobs[4].items()} | {"targets": ""}
    return [
        [{"experiment": f"{number}-{name}", **job} for job in (*jobs[:4], last)]
        for name, last in (("random", jobs[4] | {"targets": ""}), ("tuned", tuned))
    ]


def show(label: str, pairs: list[tuple[float, float]]) -> None:
    logs = [math.log(tuned / drawn) for drawn, tuned in pairs]
    mean, doubt = statistics.mean(logs), 2 * statistics.stdev(logs) / len(logs) ** 0.5
    drawn, tuned = (statistics.geometric_mean(side) for side in zip(*pairs))
    print(
        f"| {label} | {drawn:.1f} | {tuned:.1f} | {math.exp(mean):.2f} "
        f"({math.exp(mean - doubt):.2f} to {math.exp(mean + doubt):.2f}) "
        f"| {sum(log > 0 for log in logs)} of {len(logs)} |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="for the model, the plan and the traces")
    parser.add_argument("--pairs", type=int, default=16)
    arguments = parser.parse_args()
    folder = arguments.folder
    folder.mkdir(exist_ok=True)
    stripecast("forecast", "train", TRACES, "--step=0.5", "-q", "-o", folder / "model")
    chance = random.Random(1)
    experiments = [e for n in range(arguments.pairs) for e in plan_pair(folder, chance, n)]
    chance.shuffle(experiments)
    write_table(folder / "plan.csv", [job for experiment in experiments for job in experiment])
    flags = ["--space=testbed", "--nodes=5", "--settle=0", "--plan", folder / "plan.csv"]
    mount = os.environ["TESTBED"] + "/mnt/0"
    stripecast("forecast", "collect", mount, *flags, *PLACING, "-o", folder / "traces")

    speed = {
        (job["experiment"], job["job"]): MIB_A_JOB / (float(job["end_s"]) - float(job["start_s"]))
        for job in read_table(folder / "traces/jobs.csv")
    }
    print("| measured MiB/s | random | tuned | ratio, with 95% | tuned is faster |")
    print("|---|---|---|---|---|")
    for label, jobs in ("the new job", "5"), ("the four others", "1234"):
        means = [
            statistics.geometric_mean(speed[f"{n}-{name}", job] for job in jobs)
            for n in range(arguments.pairs)
            for name in ("random", "tuned")
        ]
        show(label, list(zip(means[::2], means[1::2])))


main()
