"""Calibrates the testbed, then tries the advice and each fixed count on patterns that it never ran.

Run it as: scripts/test-system build python3 bench/testbed_trial.py FOLDER
"""

import argparse
import csv
import itertools
import json
import os
import random
import statistics
import subprocess
from pathlib import Path

from on_testbed import BUILD, LAUNCH, stripecast

COUNTS = (1, 2, 4, 8)
TIMING = ["--settle", "0.3s", "--deadline", "3s"]

NODES, PER_NODE = (1, 2, 4), (1, 2)
REQUESTS, TOTALS = (1 << 15, 1 << 19, 1 << 22), (1 << 25, 1 << 26)
FEATURES = (
    "nodes",
    "procs",
    "reqsize",
    "totaldata",
    "filestrategy",
    "spatiality",
    "api",
    "collective",
)
KINDS = (
    ("shared-file", "contiguous", "posix", "0"),
    ("shared-file", "strided", "posix", "0"),
    ("shared-file", "strided", "mpiio", "1"),
    ("file-per-process", "contiguous", "posix", "0"),
)

Pattern = tuple[str, ...]


def calibrate(folder: Path, directory: Path, budget: str) -> list[Pattern]:
    """Returns the patterns that the campaign never ran."""
    keys = {
        "nodes": NODES,
        "ppn": PER_NODE,
        "reqsize": REQUESTS,
        "totaldata": TOTALS,
        "counts": COUNTS,
    }
    lines = [f"{key} = {', '.join(map(str, values))}" for key, values in keys.items()]
    for number, kind in enumerate(KINDS):
        lines += [f"[{number}]", *(f"{key} = {value}" for key, value in zip(FEATURES[4:], kind))]
    (folder / "space").write_text("\n".join(lines) + "\n")
    flags = ["--space", folder / "space", "--stripe-size", "1M", "--budget", budget, *TIMING]
    launcher = LAUNCH + " {procs} {ppn}"
    print(
        stripecast(
            "calibrate", directory, *flags, "--launcher", launcher, "-o", folder / "runs.csv"
        )
    )
    print(stripecast("train", folder / "runs.csv", "-o", folder / "model"), flush=True)
    with (folder / "runs.csv").open() as table:
        seen = {tuple(row[f] for f in FEATURES) for row in csv.DictReader(table)}
    every = itertools.product(NODES, PER_NODE, REQUESTS, TOTALS, KINDS)
    patterns = [
        (str(n), str(n * ppn), str(request), str(total), *kind)
        for n, ppn, request, total, kind in every
    ]
    return [pattern for pattern in patterns if pattern not in seen]


def run(directory: Path, pattern: Pattern, choice: list[str]) -> tuple[int, float]:
    """As a job script would: apply, take the hints, run, undo. Returns the count and the MiB/s."""
    flags = [f"--{name}={value}" for name, value in zip(FEATURES, pattern)]
    applied = json.loads(stripecast("apply", directory, *choice, *flags, "--format", "json"))
    ranks = [pattern[1], str(int(pattern[1]) // int(pattern[0]))]
    probe = [LAUNCH, *ranks, BUILD / "stripecast-probe", directory / "f", *flags[2:], *TIMING]
    script = ["sh", "-c", '. "$0" && exec "$@"', applied["hints"], *probe]
    result = json.loads(subprocess.check_output(script, text=True))
    stripecast("undo", directory)
    return applied["after"]["count"], result["mib_s"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="for the table, the model and the trial's runs")
    parser.add_argument("--budget", default="15min")
    parser.add_argument("--patterns", type=int, default=16)
    arguments = parser.parse_args()
    folder, directory = arguments.folder, Path(os.environ["TESTBED"]) / "mnt/0/trial"
    for path in (folder, directory):
        path.mkdir(exist_ok=True)
    os.environ["STRIPECAST_STATE"] = str(folder / "state")

    chance = random.Random(1)
    patterns = chance.sample(calibrate(folder, directory, arguments.budget), arguments.patterns)
    choices = {str(count): ["--count", str(count), "--stripe-size", "1M"] for count in COUNTS}
    choices["advice"] = ["-m", str(folder / "model"), "--force"]
    trials = list(itertools.product(patterns, choices)) * 3
    chance.shuffle(trials)
    results: dict[tuple[Pattern, str], list[tuple[int, float]]] = {key: [] for key in trials}
    with (folder / "trial.csv").open("w") as table:
        print(*FEATURES, "choice", "ost_number", "bandwidth", sep=",", file=table)
        for pattern, name in trials:
            results[pattern, name].append(run(directory, pattern, choices[name]))
            print(*pattern, name, *results[pattern, name][-1], sep=",", file=table, flush=True)

    speed = {key: statistics.median(mib_s for _, mib_s in runs) for key, runs in results.items()}
    best = {}
    for pattern in patterns:
        curve = [speed[pattern, str(count)] for count in COUNTS]
        best[pattern] = next(mib_s for mib_s in curve if mib_s >= 0.9 * max(curve))
    print("| count | MiB/s, geometric mean | lost | standard error | mean count |")
    print("|---|---|---|---|---|")
    for name in choices:
        lost = [max(0.0, 1 - speed[p, name] / best[p]) for p in patterns]
        print(
            f"| {name} | {statistics.geometric_mean(speed[p, name] for p in patterns):.1f} "
            f"| {statistics.mean(lost):.1%} | {statistics.stdev(lost) / len(lost) ** 0.5:.1%} "
            f"| {statistics.mean(results[p, name][0][0] for p in patterns):.1f} |"
        )


main()
