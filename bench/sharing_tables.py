"""Compares the aware allocators with bba and their best rival on tables of runs, trial by trial.

Run it as: STRIPECAST_BUILD=build python3 bench/sharing_tables.py TABLE...
"""

import math
import statistics
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from on_testbed import read_table, stripecast

RIVALS = ("one", "all", "static", "rf", "knn", "curve")
AWARE = ("aware-online", "aware", "aware-measured")
APPLICATIONS = 20


def paired(ratios: list[float]) -> str:
    """Their geometric mean, with its 95% interval."""
    logs = [math.log(ratio) for ratio in ratios]
    student = 1.96 + 2.4 / (len(logs) - 1) + 3.6 / (len(logs) - 1) ** 2  # close from 5 pairs on
    margin = student * statistics.stdev(logs) / len(logs) ** 0.5
    low, mean, high = (math.exp(statistics.mean(logs) + k * margin) for k in (-1, 0, 1))
    return f"{mean:.2f} ({low:.2f} to {high:.2f})"


def compare(table: Path, listed: Path) -> list[str]:
    flags = [f"--apps={APPLICATIONS}", "--targets=20", "--load=0.4", "--placement=greedy,load"]
    flags += ["--allocator=" + ",".join(("bba", *RIVALS, *AWARE))]
    stripecast("simulate", table, *flags, "-q", "--list", listed)
    trials: dict[tuple[str, str], dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for job in read_table(listed):
        own = trials[job["allocator"], job["placement"]]
        own[job["trial"]] += float(job["simulated_slowdown"]) / APPLICATIONS
    means = {key: statistics.mean(own.values()) for key, own in trials.items()}
    rival = min((key for key in means if key[0] in RIVALS), key=means.__getitem__)
    bba = "bba", "greedy"
    cells = [table.stem, f"{means[bba]:.2f}", f"{means[rival]:.2f}, {', '.join(rival)}"]
    cells += [f"{means[name, 'aware']:.2f}" for name in AWARE]
    for name, other in ("aware", bba), ("aware", rival), ("aware-online", rival):
        cells.append(paired([v / trials[other][t] for t, v in trials[name, "aware"].items()]))
    return cells


if __name__ == "__main__":
    heads = ["table", "bba", "best rival", *AWARE, "aware / bba", "aware / rival", "online / rival"]
    print("|", " | ".join(heads), "|\n" + "|---" * len(heads) + "|")
    with tempfile.TemporaryDirectory() as folder:
        for argument in sys.argv[1:]:
            print("|", " | ".join(compare(Path(argument), Path(folder, "list.csv"))), "|")
