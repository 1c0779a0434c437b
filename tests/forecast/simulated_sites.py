"""Traces of simulated sites, whose laws of sharing are not those of our analytic model.

Usage: simulated_sites.py VARIANT SEED FOLDER, which gets the folders train and test.
"""

import csv
import math
import random
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

MIB = 1 << 20
COLUMNS = [
    "nodes",
    "procs",
    "operation",
    "api",
    "reqsize",
    "stripe_count",
    "stripe_size",
    "targets",
]


@dataclass
class Job:
    start: float
    end: float
    settings: dict[str, object]
    rows: list[tuple[float, float, float]] = field(default_factory=list)  # MiB, start and end


Experiment = list[Job]


def fill_fairly(total: float, limits: list[float], claims: list[float]) -> list[float]:
    """Shares in proportion to the claims. What a job cannot use goes to the others."""
    shares = [0.0] * len(limits)
    left = sum(claims)
    for i in sorted(range(len(limits)), key=lambda i: limits[i] / claims[i]):
        shares[i] = min(limits[i], total * claims[i] / left)
        total -= shares[i]
        left -= claims[i]
    return shares


@dataclass
class Site:
    """Steady jobs, with a row for each job and second."""

    powers: tuple[float, ...] = (0.6,)  # of a job's nodes in its claim; each experiment has one
    node_mib_s: float = 2500
    noise: float = 0.03
    memory: float = 0  # the correlation of one second's noise with the next
    own_spread: float = 0.1  # of a factor for each job that its settings do not show
    crowding: float = 0  # the power by which more jobs lower the total
    is_aligned: bool = True
    ramp: float = 0  # seconds
    outliers: float = 0
    names_targets: bool = False


def steady_experiment(site: Site, rng: random.Random, number: int) -> Experiment:
    count = rng.choice([2, 2, 3, 4, 8]) if number else 8
    nodes = [rng.choice([1, 2, 4, 8, 16, 32, 64]) for _ in range(count)]
    own = [rng.lognormvariate(0, site.own_spread) for _ in nodes]
    jobs = []
    for i, n in enumerate(nodes):
        start = rng.randint(0, 45) if i else 0
        start_s = start + (0 if site.is_aligned else rng.randint(0, 9) / 10)
        settings: dict[str, object] = {"nodes": n, "procs": 56 * n, "stripe_count": 4}
        settings["targets"] = "0+1+2+3" if site.names_targets else ""
        jobs.append(Job(start_s, start_s + rng.randint(20, 60), settings))
    power = site.powers[number % len(site.powers)]
    total = 22000 * rng.lognormvariate(0, 0.08)
    tenths: list[list[float]] = [[] for _ in jobs]
    for tick in range(1100):
        time = (tick + 0.5) / 10
        on = [i for i, job in enumerate(jobs) if job.start < time < job.end]
        warm = {i: min((time - jobs[i].start + 0.2) / (site.ramp + 0.01), 1) for i in on}
        limits = [site.node_mib_s * nodes[i] * own[i] * warm[i] for i in on]
        claims = [nodes[i] ** power * own[i] * warm[i] for i in on]
        shares = fill_fairly(total / max(len(on), 1) ** site.crowding, limits, claims)
        for i, share in zip(on, shares, strict=True):
            tenths[i].append(share / 10)
    for job, mib in zip(jobs, tenths, strict=True):
        noise = 0.0
        for second in range(len(mib) // 10):
            noise = site.memory * noise + rng.gauss(0, site.noise)
            dip = rng.uniform(0.4, 0.8) if rng.random() < site.outliers else 1
            moved = sum(mib[10 * second : 10 * second + 10]) * math.exp(noise) * dip
            job.rows.append((moved, job.start + second, job.start + second + 1))
    return jobs


def steady(site: Site, rng: random.Random) -> tuple[list[Experiment], list[Experiment]]:
    experiments = [steady_experiment(site, rng, number) for number in range(17)]
    return experiments[:5], experiments[5:]


def pair(rng: random.Random, noise: float, hidden: float) -> Experiment:
    """IOR alone or beside another, with one row for each. `hidden` is the share of jobs that a
    setting which the table lacks makes much slower."""
    drawn = [
        (
            rng.choice([1, 2, 4, 8, 16]),
            rng.choice([1, 2, 4, 8]),
            rng.choice([16, 20, 24]),
            rng.random() < 0.5,
        )
        for _ in range(rng.choice([1, 2, 2, 2]))
    ]
    jobs = []
    for i, (nodes, stripes, log_size, reads) in enumerate(drawn):
        mib_s = min(900 * nodes**0.9, (1400 if reads else 800) * stripes, 7000)
        mib_s *= (0.25 if reads else 0.5) if log_size == 16 else 1
        mib_s *= 0.6 if not reads and nodes > 2 * stripes else 1
        for rival_nodes, rival_stripes, rival_size, rival_reads in drawn[:i] + drawn[i + 1 :]:
            harm = (2 if reads and not rival_reads else 0.6) * (1.5 if rival_size > log_size else 1)
            mib_s /= 1 + harm * rival_stripes / 8 * (rival_nodes / nodes) ** 0.4
        mib_s *= rng.lognormvariate(0, noise) * (0.4 if rng.random() < hidden else 1)
        settings = {"nodes": nodes, "stripe_count": stripes, "reqsize": 1 << log_size}
        jobs.append(
            Job(0, 1, settings | {"operation": "read" if reads else "write"}, [(mib_s, 0, 1)])
        )
    return jobs


def pairs(
    count: int, noise: float, hidden: float, rng: random.Random
) -> tuple[list[Experiment], list[Experiment]]:
    experiments = [pair(rng, noise, hidden) for _ in range(count + 400)]
    return experiments[:count], experiments[count:]


VARIANTS: dict[str, Callable[[random.Random], tuple[list[Experiment], list[Experiment]]]] = {
    "steady-plain": partial(steady, Site()),
    "steady-policies": partial(steady, Site(powers=(0, 1, 0.5), node_mib_s=30000, own_spread=0.02)),
    "steady-unaligned": partial(steady, Site(is_aligned=False, ramp=1.5, crowding=0.15)),
    "steady-outliers": partial(steady, Site(outliers=0.03, own_spread=0.3, names_targets=True)),
    "steady-wandering": partial(steady, Site(noise=0.05, memory=0.95, node_mib_s=400, ramp=2)),
    "pairs-few": partial(pairs, 60, 0.12, 0),
    "pairs-noisy": partial(pairs, 400, 0.2, 0),
    "pairs-hidden": partial(pairs, 400, 0.08, 0.08),
    "pairs-many": partial(pairs, 2500, 0.15, 0.03),
}


def write_trace(folder: Path, experiments: list[Experiment]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "jobs.csv").open("w") as j, (folder / "transfers.csv").open("w") as t:
        jobs, transfers = csv.writer(j, lineterminator="\n"), csv.writer(t, lineterminator="\n")
        jobs.writerow(["experiment", "job", "start_s", "end_s", *COLUMNS])
        transfers.writerow(["experiment", "job", "rank", "bytes", "start_s", "end_s"])
        for number, experiment in enumerate(experiments):
            for name, job in enumerate(experiment):
                cells = [job.settings.get(column, "") for column in COLUMNS]
                jobs.writerow([number, name, f"{job.start:.1f}", f"{job.end:.1f}", *cells])
                for mib, start, end in job.rows:
                    transfers.writerow(
                        [number, name, 0, round(mib * MIB), f"{start:.1f}", f"{end:.1f}"]
                    )


if __name__ == "__main__":
    variant, seed, target = sys.argv[1:]
    for part, made in zip(
        ("train", "test"), VARIANTS[variant](random.Random(int(seed))), strict=True
    ):
        write_trace(Path(target) / part, made)
