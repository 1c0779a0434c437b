"""Training time beside scikit-learn, XGBoost and LightGBM: same rows, trees and threads."""

import time
from collections.abc import Callable
from typing import Any

import lightgbm
import numpy as np
import sklearn
import xgboost
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier

from driver import Array, fit
from workload import RUNS_PER_PATTERN, simulate

TREES = 100
Peers = dict[str, Callable[[], Any]]


def peers(method: str, threads: int, distinct_rows: bool) -> Peers:
    if method != "gb":
        forest = RandomForestClassifier if method == "rf" else ExtraTreesClassifier
        # Its threads can cost more than they gain, so it may also do without.
        return {
            f"scikit-learn, {jobs} job(s)": lambda jobs=jobs: forest(TREES, n_jobs=jobs)  # type: ignore[misc]
            for jobs in {1, threads}
        }
    shared = {"n_estimators": TREES, "learning_rate": 0.3, "max_depth": 6, "n_jobs": threads}
    found: Peers = {
        "XGBoost hist": lambda: xgboost.XGBClassifier(tree_method="hist", **shared),
        "LightGBM": lambda: lightgbm.LGBMClassifier(
            num_leaves=64,
            min_child_samples=1,
            min_child_weight=1,
            reg_lambda=1,
            force_col_wise=True,
            verbose=-1,
            **shared,
        ),
    }
    if distinct_rows:
        found["XGBoost exact"] = lambda: xgboost.XGBClassifier(tree_method="exact", **shared)
    return found


def time_peer(make: Callable[[], Any], x: Array, y: Array, test: Array) -> tuple[float, Array]:
    """The best of three runs, or one run if that takes long."""
    times: list[float] = []
    while len(times) < 3 and sum(times) < 2:
        peer = make()
        start = time.perf_counter()
        peer.fit(x, y)
        times.append(time.perf_counter() - start)
    return min(times), peer.predict(test)


def compare(method: str, patterns: int, copies: int, threads: int) -> str:
    """Trains on all patterns for the time; a fresh set of jobs between them gives the error."""
    workload = simulate(patterns + 12 if patterns < 540 else patterns + 1000)
    features, labels = workload.features(), workload.labels()
    if patterns < 540:  # the paper's grid has few patterns to spare, so test on the finer one
        finer = simulate(6280)
        test, truth = finer.features()[:1000], finer.labels()[:1000]
    else:
        test, truth = features[patterns:], labels[patterns:]
    order = np.random.default_rng(3).permutation(patterns * copies) % patterns
    x, y = features[order], labels[order]

    ours = min((fit(method, x, y, test, TREES, threads) for _ in range(3)), key=lambda f: f.seconds)
    timed = {
        name: time_peer(make, x, y, test)
        for name, make in peers(method, threads, copies == 1).items()
    }
    name = min(timed, key=lambda name: timed[name][0])
    seconds, predicted = timed[name]
    return (
        f"| {method} | {len(x):,} | {patterns:,} | {threads} | {1e3 * ours.seconds:.1f} "
        f"| {1e3 * seconds:.0f} ({name}) | {seconds / ours.seconds:.1f} "
        f"| {np.mean(ours.outputs.argmax(axis=1) != truth):.3f}, "
        f"{np.mean(predicted != truth):.3f} |"
    )


def report(threads: int) -> None:
    print(
        f"Peers: scikit-learn {sklearn.__version__}, XGBoost {xgboost.__version__}, "
        f"LightGBM {lightgbm.__version__}. The fastest is shown.\n"
    )
    print("| model | rows | patterns | threads | ours, ms | peer, ms | ratio | error: ours, peer |")
    print("|---|---|---|---|---|---|---|---|")
    for copies in (RUNS_PER_PATTERN, 1):
        for method in ("rf", "et", "gb"):
            for patterns in (528, 5280):
                print(compare(method, patterns, copies, threads), flush=True)
