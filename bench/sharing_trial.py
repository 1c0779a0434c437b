"""Runs mixes of probe jobs on the testbed under several allocators, beside their simulation.

Run it as: TB_NODES=10 scripts/test-system build python3 bench/sharing_trial.py FOLDER
A later call with the same folder goes on where the last one stopped.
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
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from itertools import repeat
from pathlib import Path

from on_testbed import BUILD, LAUNCH, SITE_COMMAND, Row, read_table, stripecast, write_table
from sharing_tables import paired

EXAMPLE = Path(__file__).resolve().parents[1] / "examples/cephfs-sweep.csv"
ALLOCATORS = ("all", "static", "aware-online")
APPLICATIONS, NODES_EACH = 5, 2
SIMULATION = [f"--apps={APPLICATIONS}", "--targets=8", "--phases=1", "--duration=8s"]
SIMULATION += ["--trials=2500", "--placement=greedy", "--allocator=" + ",".join(ALLOCATORS)]
LAUNCH_SECONDS = 20


def draw(folder: Path, load: float, count: int, seed: int) -> list[Row]:
    """The first mixes that the testbed can run: only a single file can be put on named targets."""
    listed = folder / "drawn.csv"
    stripecast(
        "simulate", EXAMPLE, *SIMULATION, f"--load={load}", f"--seed={seed}", "--list", listed
    )
    jobs = read_table(listed)
    unfit = {
        job["trial"]
        for job in jobs
        if job["filestrategy"] != "shared-file" or int(job["nodes"]) > NODES_EACH
    }
    trials = sorted({job["trial"] for job in jobs} - unfit, key=int)[:count]
    return [{**job, "measured_slowdown": ""} for job in jobs if job["trial"] in trials]


def prepare(
    number: int, job: Row, phase: int, folder: Path
) -> tuple[subprocess.Popen[bytes], Path]:
    """Launches the probe of one phase, and returns once it waits at its gate."""
    path = f"{os.environ['TESTBED']}/mnt/0/job-{number}-{phase}"
    gate = folder / f"gate-{number}-{phase}"
    procs, request = int(job["procs"]), int(job["reqsize"])
    # Large requests shrink to fit the phase, so that the job writes what was simulated.
    each, unit = float(job["phase_bytes"]) / procs, min(request, int(job["stripe_size"]))
    requests = math.ceil(each / request)
    request = max(round(each / requests / unit), 1) * unit
    layout = [job["count"], job["stripe_size"], job["targets"].replace("+", ",")]
    subprocess.run([SITE_COMMAND, "create", path, *layout], check=True)
    words = [LAUNCH, str(procs), f"{procs // int(job['nodes'])}+{number * NODES_EACH}"]
    words += [str(BUILD / "stripecast-probe"), path, "--reuse", f"--gate={gate}", "--settle=0.2"]
    words += [f"--totaldata={procs * requests * request}", f"--reqsize={request}"]
    probe = subprocess.Popen([*words, f"--spatiality={job['spatiality']}"], stdout=subprocess.PIPE)
    end = time.monotonic() + LAUNCH_SECONDS
    while not gate.exists():
        if probe.poll() is not None or time.monotonic() > end:
            probe.terminate()
            raise RuntimeError("a probe did not start")
        time.sleep(0.02)
    return probe, gate


def play(number: int, job: Row, start: threading.Barrier, folder: Path) -> float:
    """Computes and writes in turn, on nodes of its own. Returns the measured slowdown."""
    phases = [prepare(number, job, phase, folder) for phase in range(int(job["phases"]))]
    start.wait(LAUNCH_SECONDS)
    seconds = mib = 0.0
    for probe, gate in phases:
        time.sleep(float(job["compute_s"]))
        gate.unlink()
        result = json.loads(probe.communicate()[0])
        seconds += result["seconds"]
        mib += result["bytes"] / 2**20
    return seconds * float(job["peak_mib_s"]) / mib


def report(mixes: dict[tuple[str, str, str], list[Row]]) -> None:
    def mean(load: str, trial: str, allocator: str, key: str) -> float:
        return statistics.mean(float(job[key]) for job in mixes[load, trial, allocator])

    print("| load | mixes | allocator | count | simulated | measured | over all, 95% interval |")
    print("|---|---|---|---|---|---|---|")
    undone = {key[:2] for key, mix in mixes.items() if not mix[0]["measured_slowdown"]}
    for load in sorted({key[0] for key in mixes}):
        trials = {key[1] for key in mixes if key[0] == load and key[:2] not in undone}
        for allocator in ALLOCATORS if len(trials) > 3 else ():
            means = [
                f"{statistics.mean(mean(load, trial, allocator, key) for trial in trials):.2f}"
                for key in ("count", "simulated_slowdown", "measured_slowdown")
            ]
            ratios = [
                mean(load, trial, allocator, "measured_slowdown")
                / mean(load, trial, "all", "measured_slowdown")
                for trial in trials
            ]
            cells = [load, len(trials), allocator, *means, paired(ratios)]
            print("|", " | ".join(map(str, cells)), "|")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="for the mixes and the results")
    parser.add_argument("--mixes", type=int, default=10, help="at each load")
    parser.add_argument("--loads", type=float, nargs="+", default=[0.6])
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--seconds", type=float, default=math.inf, help="start no run after them")
    arguments = parser.parse_args()
    folder = arguments.folder.resolve()
    folder.mkdir(exist_ok=True)
    results = folder / "results.csv"
    if not results.exists():
        drawn = (draw(folder, load, arguments.mixes, arguments.seed) for load in arguments.loads)
        write_table(results, [job for jobs in drawn for job in jobs])
    jobs = read_table(results)
    mixes = defaultdict(list)
    for job in jobs:
        mixes[job["load"], job["trial"], job["allocator"]].append(job)
    # The allocators of a mix run one after another in random order, so that drift hits all alike.
    order = random.Random(1).sample(sorted(mixes), len(mixes))
    end = time.monotonic() + arguments.seconds
    for key in sorted(order, key=lambda key: (int(key[1]), key[0])):
        mix = mixes[key]
        if mix[0]["measured_slowdown"] or time.monotonic() >= end:
            continue
        start = repeat(threading.Barrier(APPLICATIONS))
        with ThreadPoolExecutor(APPLICATIONS) as pool:
            slowdowns = list(pool.map(play, range(APPLICATIONS), mix, start, repeat(folder)))
        for job, slowdown in zip(mix, slowdowns):
            job["measured_slowdown"] = slowdown
        write_table(results, jobs)
        print("done:", *key, flush=True)
    report(mixes)


main()
