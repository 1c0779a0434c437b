"""Scores the CSV of `forecast predict`, on standard input, against a trace. Prints JSON.

Usage: score_forecasts.py FOLDER STEP [TRAINING_FOLDER], the last for scikit-learn's Extra Trees.
"""

import csv
import json
import math
import sys
from collections import defaultdict
from pathlib import Path
from statistics import fmean

Row = dict[str, str]
Point = tuple[str, str, int]  # experiment, job and step


def read_table(path: Path) -> list[Row]:
    with path.open() as table:
        return list(csv.DictReader(table))


def bandwidths(folder: Path, step: float) -> tuple[dict[Point, float], dict[Point, float]]:
    """The MiB/s in each step, and the rate of the requests that ended in it."""
    moved: dict[Point, float] = defaultdict(float)
    ended: dict[Point, list[tuple[float, float, float]]] = defaultdict(list)
    for row in read_table(folder / "transfers.csv"):
        start, end = float(row["start_s"]) / step, float(row["end_s"]) / step
        mib = float(row["bytes"]) / (1 << 20) / step
        for k in range(math.floor(start), max(math.ceil(end), math.floor(start) + 1)):
            share = (min(end, k + 1) - max(start, k)) / (end - start) if end > start else 1
            moved[row["experiment"], row["job"], k] += mib * share
        ended[row["experiment"], row["job"], math.ceil(end) - 1].append((mib, start, end))
    rates = {}
    for point, requests in ended.items():
        mibs, starts, ends = zip(*requests, strict=True)
        rates[point] = sum(mibs) / max(max(ends) - min(starts), 1)
    return moved, rates


def settings_by_job(folder: Path) -> dict[tuple[str, str], list[float]]:
    """Each job's settings, and then the sums of the other jobs' in its experiment."""
    own: dict[str, dict[str, list[float]]] = defaultdict(dict)
    for row in read_table(folder / "jobs.csv"):
        sizes = [math.log2(2 * float(row[c])) for c in ("nodes", "stripe_count", "reqsize")]
        own[row["experiment"]][row["job"]] = [*sizes, 1 + (row["operation"] == "read")]
    return {
        (experiment, name): mine + [sum(j[i] for j in jobs.values()) - mine[i] for i in range(4)]
        for experiment, jobs in own.items()
        for name, mine in jobs.items()
    }


def extra_trees(training: Path, folder: Path, step: float, points: list[Point]) -> list[float]:
    """Untuned, but on logarithms, which suits a relative error better."""
    from sklearn.ensemble import ExtraTreesRegressor

    moved, _ = bandwidths(training, step)
    known, asked = settings_by_job(training), settings_by_job(folder)
    trees = ExtraTreesRegressor(random_state=0)
    trees.fit([known[p[:2]] for p in moved], [math.log(mib_s) for mib_s in moved.values()])
    return [math.exp(value) for value in trees.predict([asked[p[:2]] for p in points])]


def main(folder: Path, step: float, training: Path | None) -> None:
    moved, rates = bandwidths(folder, step)
    rows = {
        (row["experiment"], row["job"], round(float(row["time_s"]) / step)): row
        for row in csv.DictReader(sys.stdin)
    }
    rows = {point: row for point, row in rows.items() if moved[point] > 0}

    def error(forecasts: dict[Point, float]) -> float:
        return fmean(abs(mib_s / moved[point] - 1) for point, mib_s in forecasts.items())

    ours = {point: float(row["mib_s"]) for point, row in rows.items()}
    last = {
        p: next((rates[*p[:2], k] for k in range(p[2] - 1, -1, -1) if (*p[:2], k) in rates), None)
        for p in rows
    }
    scores = {
        "mape": error(ours),
        # Where a job has no last step, that method is lent our forecast.
        "last_step": error({p: last[p] or ours[p] for p in rows}),
        "first_steps": error({p: ours[p] for p in rows if (*p[:2], p[2] - 1) not in rows}),
        "coverage": fmean(float(r["low"]) <= moved[p] <= float(r["high"]) for p, r in rows.items()),
        "sum_of_means": sum(float(r.get("mean_mib_s", 0)) for r in rows.values())
        / sum(moved[p] for p in rows),
    }
    if training:
        forecasts = extra_trees(training, folder, step, list(rows))
        scores["extra_trees"] = error(dict(zip(rows, forecasts, strict=True)))
    print(json.dumps(scores))


if __name__ == "__main__":
    main(Path(sys.argv[1]), float(sys.argv[2]), Path(sys.argv[3]) if sys.argv[3:] else None)
