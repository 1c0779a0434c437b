"""A simulated file system, for tables of any size. Only speed is measured on it."""

import itertools
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from driver import Array

FEATURES = "nodes,procs,filestrategy,spatiality,reqsize,totaldata"
COUNTS = np.arange(1, 9)
REPEATS = 10
RUNS_PER_PATTERN = len(COUNTS) * REPEATS


@dataclass
class Workload:
    patterns: Array  # nodes, procs, shared, strided, reqsize, totaldata
    bandwidth: Array  # patterns x counts x repeats

    def features(self) -> Array:
        scaled = self.patterns.astype(np.float64)
        scaled[:, [0, 1, 4, 5]] = np.log2(scaled[:, [0, 1, 4, 5]])
        return scaled.astype(np.float32)

    def labels(self) -> Array:
        """Definition 1, numbered from 0 without gaps."""
        medians = np.median(self.bandwidth, axis=2)
        best = np.argmax(medians >= 0.9 * medians.max(axis=1, keepdims=True), axis=1)
        return np.unique(best, return_inverse=True)[1]

    def rows(self) -> list[str]:
        strategy = ("file-per-process", "shared-file")
        spatiality = ("contiguous", "strided")
        return [
            f"{nodes},{procs},{strategy[shared]},{spatiality[strided]},{request},{total}"
            for nodes, procs, shared, strided, request, total in self.patterns.tolist()
        ]

    def write_patterns(self, path: Path) -> None:
        path.write_text("\n".join([FEATURES, *self.rows(), ""]))

    def write(self, path: Path, repeats: int = REPEATS) -> None:
        starts = self.rows()
        values = self.bandwidth[:, :, :repeats].ravel().tolist()
        with path.open("w") as out:
            out.write(f"{FEATURES},ost_number,bandwidth\n")
            for run in np.random.default_rng(2).permutation(len(values)).tolist():
                pattern, count = divmod(run // repeats, len(COUNTS))
                out.write(f"{starts[pattern]},{count + 1},{values[run]:.2f}\n")


def grid(size: int, random: np.random.Generator) -> Array:
    """The values of the paper's Table I, with more between them where it has too few patterns."""
    nodes, per_node, requests, totals = (
        [1, 4, 8, 16],
        [1, 8, 16],
        [15, 23, 24],
        [28, 30, 32, 34, 36],
    )
    if size > 540:
        nodes, per_node = [1, 2, 4, 8, 12, 16], [1, 2, 4, 8, 16]
        requests, totals = list(range(15, 25)), list(range(28, 37))
    if size > 8100:
        nodes, per_node = list(range(1, 17)), list(range(1, 17))
    every = [
        (n, n * ppn, int(kind > 0), int(kind > 1), 1 << request, 1 << total)
        for n, ppn, kind, request, total in itertools.product(
            nodes, per_node, range(3), requests, totals
        )
    ]
    return np.array(every, dtype=np.int64)[random.permutation(len(every))[:size]]


def simulate(size: int) -> Workload:
    """The slower of clients and targets sets the pace, and each stripe costs a little to open."""
    random = np.random.default_rng(1)
    patterns = grid(size, random)
    nodes, procs, shared, strided, request, total = (patterns[:, [i]] for i in range(6))
    clients = np.minimum(2500 * nodes, 800 * procs) / (1 + 2**16 / request * (1 + 3 * strided))
    busy = np.where(shared, COUNTS, 8 * (1 - (1 - COUNTS / 8) ** procs))
    targets = 1200 * busy / (1 + 0.1 * shared * np.log2(nodes) * (1 + strided))
    rate = (clients**-3.0 + targets**-3.0) ** (-1 / 3)
    mib = total / 2**20
    seconds = mib / rate + 3e-4 * COUNTS * np.where(shared, nodes, procs) + 0.02
    noise = random.lognormal(0, 0.1, (size, len(COUNTS), REPEATS))
    return Workload(patterns, (mib / seconds)[:, :, None] * noise)
