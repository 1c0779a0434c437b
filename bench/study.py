"""The paper's whole study beside the same fits in scikit-learn, and the time of `report`."""

import multiprocessing
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import sklearn
import xgboost
from sklearn import ensemble
from sklearn.neighbors import KNeighborsClassifier
from threadpoolctl import threadpool_limits

from commands import seconds
from driver import BUILD, Array
from workload import COUNTS, Workload, simulate

PATTERNS = 528
REPEATS = 10
Fit = tuple[str, Array, Array, Array, Array]


def learner(name: str) -> Any:
    shared = {"learning_rate": 0.3, "max_depth": 6}
    makers = {
        "rf": ensemble.RandomForestClassifier,
        "et": ensemble.ExtraTreesClassifier,
        "knn": KNeighborsClassifier,
        "GradientBoosting": lambda: ensemble.GradientBoostingClassifier(**shared),
        "HistGradientBoosting": lambda: ensemble.HistGradientBoostingClassifier(
            l2_regularization=1, min_samples_leaf=1, early_stopping=False, **shared
        ),
        "XGBoost": lambda: xgboost.XGBClassifier(n_jobs=1, **shared),
    }
    return makers[name]()


def accuracy(fit: Fit) -> float:
    name, x, y, test, truth = fit
    classes, numbered = np.unique(y, return_inverse=True)
    if len(classes) == 1:
        return float(np.mean(truth == classes[0]))
    return float(np.mean(classes[learner(name).fit(x, numbered).predict(test)] == truth))


def fits(workload: Workload, name: str) -> Iterator[Fit]:
    """Five scenarios, each feature left out, and nodes with procs; ten times each."""
    x, y = workload.features(), workload.labels()
    x = (x - x.min(axis=0)) / np.ptp(x, axis=0)
    medians = np.median(workload.bandwidth, axis=2)
    neutral = medians.max(axis=1) < 1.3 * medians.min(axis=1)
    everything = np.ones(len(x), dtype=bool)
    variants: list[tuple[Array, list[int]]] = [
        (kept, []) for kept in (everything, x[:, 2] == 0, x[:, 3] == 1, ~neutral, neutral)
    ]
    variants += [(everything, hidden) for hidden in ([0], [1], [2], [3], [4], [5], [0, 1])]
    random = np.random.default_rng(1)
    for kept, hidden in variants:
        columns = np.delete(x, hidden, axis=1)
        pairs = np.repeat(np.flatnonzero(kept), len(COUNTS))
        for _ in range(REPEATS):
            train = random.choice(pairs, len(pairs) // 5, replace=False)
            test = random.choice(len(x), len(x) // 10, replace=False)
            yield name, columns[train], y[train], columns[test], y[test]


def time_peer(workload: Workload, name: str, threads: int, every: int = 1) -> float:
    """One fit a process suits such small fits better than threads within each."""
    work = list(fits(workload, name))[::every]
    with multiprocessing.get_context("spawn").Pool(threads, threadpool_limits, (1,)) as pool:
        pool.map(accuracy, work[: 2 * threads], chunksize=1)  # its start is not counted
        start = time.perf_counter()
        pool.map(accuracy, work, chunksize=1)
        return time.perf_counter() - start


def report(threads: int) -> None:
    workload = simulate(PATTERNS)
    with tempfile.TemporaryDirectory() as folder:
        table = Path(folder) / "runs.csv"
        workload.write(table)
        program, common = str(BUILD / "stripecast"), [str(table), "-q", f"--threads={threads}"]
        study = [program, "evaluate", *common, "--protocol=paper", "--study=paper"]
        ours = min(seconds([*study, "--algorithm=rf,et,gb,knn"]) for _ in range(3))
        page = seconds([program, "report", *common, "-o", str(Path(folder) / "site.html")])
    boosters = ("GradientBoosting", "HistGradientBoosting")
    booster = min(boosters, key=lambda name: time_peer(workload, name, threads, every=REPEATS))
    others = sum(time_peer(workload, name, threads) for name in ("rf", "et", "knn"))
    print("| the study of 42,240 rows, beside | threads | ours, s | peer, s | ratio |")
    print("|---|---|---|---|---|")
    for name in (booster, "XGBoost"):
        peer = others + time_peer(workload, name, threads)
        print(
            f"| scikit-learn {sklearn.__version__}, gb by {name} | {threads} | {ours:.2f} "
            f"| {peer:.1f} | {peer / ours:.1f} |"
        )
    print(f"\n`report` on the same table: {page:.1f} s")
