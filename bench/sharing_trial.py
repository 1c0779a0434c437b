"""Runs mixes of probe jobs on the testbed under four allocators, beside their simulation.

Run it as: TB_NODES=10 scripts/test-system build python3 bench/sharing_trial.py FOLDER
"""

import argparse
import json
import os
import random
import statistics
import subprocess
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from on_testbed import BUILD, LAUNCH, SITE_COMMAND, Row, read_table, stripecast, write_table

ERRATIC = Path(__file__).resolve().parents[1] / "tests/fixtures/erratic-sweep.csv"
ALLOCATORS = ("aware", "aware-counts", "all", "one")
APPLICATIONS, NODES_EACH = 5, 2
SIMULATION = [f"--apps={APPLICATIONS}", "--targets=8", "--load=0.25", "--phases=3"]
SIMULATION += ["--duration=24s", "--placement=random", "--allocator=" + ",".join(ALLOCATORS)]
SETTLE = 0.5  # as in the table's runs


def play(number: int, job: Row) -> float:
    """Computes and writes in turn, on nodes of its own. Returns the measured slowdown."""
    path = f"{os.environ['TESTBED']}/mnt/0/job-{number}"
    procs, request = int(job["procs"]), int(job["reqsize"])
    total = max(round(float(job["phase_bytes"]) / procs / request), 1) * procs * request
    ranks = [str(procs), f"{procs // int(job['nodes'])}+{number * NODES_EACH}"]
    probe = [LAUNCH, *ranks, str(BUILD / "stripecast-probe"), path, "--reuse"]
    probe += [f"--totaldata={total}"]
    probe += [f"--{key}={job[key]}" for key in ("spatiality", "reqsize")] + [f"--settle={SETTLE}"]
    layout = [job["count"], job["stripe_size"], job["targets"].replace("+", ",")]
    waited = 0.0
    for _ in range(int(job["phases"])):
        subprocess.run([SITE_COMMAND, "create", path, *layout], check=True)
        time.sleep(max(float(job["compute_s"]) - SETTLE, 0))
        waited += json.loads(subprocess.check_output(probe))["seconds"]
        Path(path).unlink(missing_ok=True)
    return waited * float(job["peak_mib_s"]) / (int(job["phases"]) * total / 2**20)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="for the mixes and the results")
    parser.add_argument("--mixes", type=int, default=5)
    arguments = parser.parse_args()
    folder = arguments.folder
    folder.mkdir(exist_ok=True)
    # Only a single file can be put on named targets.
    runs = [run for run in read_table(ERRATIC) if run["filestrategy"] == "shared-file"]
    write_table(folder / "runs.csv", [run for run in runs if int(run["nodes"]) <= NODES_EACH])
    flags = [*SIMULATION, f"--trials={arguments.mixes}", "--list", folder / "mixes.csv"]
    stripecast("simulate", folder / "runs.csv", *flags)
    mixes = defaultdict(list)
    for job in read_table(folder / "mixes.csv"):
        mixes[job["allocator"], job["trial"]].append(job)
    for key in random.Random(1).sample(sorted(mixes), len(mixes)):
        with ThreadPoolExecutor(APPLICATIONS) as pool:
            for job, slowdown in zip(mixes[key], pool.map(play, range(APPLICATIONS), mixes[key])):
                job["measured_slowdown"] = slowdown
        print("done:", *key, flush=True)
    write_table(folder / "results.csv", [job for mix in mixes.values() for job in mix])

    print("| allocator | count | simulated slowdown | measured, with standard error |")
    print("|---|---|---|---|")
    for allocator in ALLOCATORS:
        own = [mix for (name, _), mix in mixes.items() if name == allocator]
        count, simulated, measured = (
            [statistics.mean(float(job[key]) for job in mix) for mix in own]
            for key in ("count", "simulated_slowdown", "measured_slowdown")
        )
        doubt = statistics.stdev(measured) / len(own) ** 0.5
        print(
            f"| {allocator} | {statistics.mean(count):.1f} | {statistics.mean(simulated):.2f} "
            f"| {statistics.mean(measured):.2f} ± {doubt:.2f} |"
        )


main()
