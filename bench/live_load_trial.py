"""Runs jobs on the testbed beside a load without a lease and a slow target, under two services.

One decides on measured load, and the other on its leases alone. Run it as:
scripts/test-system build python3 bench/live_load_trial.py FOLDER
"""

import argparse
import json
import math
import os
import random
import statistics
import subprocess
import time
from contextlib import ExitStack
from pathlib import Path

from on_testbed import (
    BUILD,
    LAUNCH,
    SITE_COMMAND,
    TESTBED_TOOLS,
    Row,
    read_table,
    stripecast,
    write_table,
)

ERRATIC = Path(__file__).resolve().parents[1] / "tests/fixtures/erratic-sweep.csv"
TESTBED = os.environ["TESTBED"]
SERVICES = ("leases", "measured")
SLOW_TARGET, SLOW_MIB_S = "5", "2"
LOADS = [
    [f"{TESTBED}/mnt/2/heavy", "0,1", "--bs=1M", "--fsync=4"],
    [f"{TESTBED}/mnt/3/light", "2,3,4,5,6,7", "--bs=256K", "--fsync=1", "--rate=3M"],
]
FEATURES = ("filestrategy", "spatiality", "reqsize")
WARM_UP_SECONDS = 20


def start(stack: ExitStack, *words: object) -> None:
    process = stack.enter_context(subprocess.Popen([str(word) for word in words]))
    stack.callback(process.terminate)


def start_services(stack: ExitStack, folder: Path, former: Path) -> None:
    common = f"[testbed]\npath = {TESTBED}/mnt/0\ncommand = {SITE_COMMAND}\nmodel = site.model\n"
    (folder / "leases.conf").write_text(common + "targets = 0-7\n")
    (folder / "measured.conf").write_text(
        common + "monitor_state = monitor\nmonitor_interval = 3s\n"
        "monitor_prometheus = http://127.0.0.1:9090\n"
    )
    monitoring = TESTBED_TOOLS / "monitoring"
    subprocess.run([monitoring, "start", folder / "monitoring"], check=True)
    stack.callback(subprocess.run, [str(monitoring), "stop", str(folder / "monitoring")])
    start(stack, BUILD / "stripecast", "monitor", "collect", f"--config={folder}/measured.conf")
    for name, program in zip(SERVICES, (former, BUILD / "stripecastd")):
        at = folder / name
        start(stack, program, f"--config={at}.conf", f"--state={at}", f"--socket={at}.socket")


def disturb(stack: ExitStack) -> None:
    limit = [str(TESTBED_TOOLS / "testbed.sh"), "limit", TESTBED, SLOW_TARGET]
    subprocess.run([*limit, SLOW_MIB_S], check=True)
    for load in LOADS:
        stack.callback(Path(load[0]).unlink, missing_ok=True)
        start(stack, TESTBED_TOOLS / "load", *load)
    stack.callback(subprocess.run, limit)


def play(job: Row, service: Path) -> Row:
    """Runs the job through `stripecast run`, on the targets that the service names."""
    path = Path(f"{TESTBED}/mnt/0/trial/out")
    path.parent.mkdir(exist_ok=True)
    pattern = [f"--{key}={job[key]}" for key in FEATURES] + ["--totaldata=32M"]
    ranks = [job["procs"], int(job["procs"]) // int(job["nodes"])]
    flags = [f"--config={service}.conf", f"--service={service}.socket", "--timeout=10s"]
    flags += [f"--dir={path.parent}", "--placed-file=out", "--no-hints", "--force", "--quiet"]
    flags += [f"--nodes={job['nodes']}", f"--procs={job['procs']}"]
    probe = [LAUNCH, *ranks, BUILD / "stripecast-probe", path, "--reuse", "--keep", *pattern]
    result = json.loads(stripecast("run", *flags, *pattern, "--", *probe))
    layout = subprocess.check_output([SITE_COMMAND, "get", path], text=True).split()
    path.unlink()
    targets = layout[0].removeprefix("targets=").replace(",", "+")
    known = {key: job[key] for key in ("nodes", "procs", *FEATURES)}
    return {**known, "service": service.name, "targets": targets, "mib_s": result["mib_s"]}


def report(runs: dict[str, list[Row]]) -> None:
    print("| service | median MiB/s | mean count | jobs on a loaded target | on the slow one |")
    print("|---|---|---|---|---|")
    for name, own in runs.items():
        used = [set(run["targets"].split("+")) for run in own]
        print(
            f"| {name} | {statistics.median(run['mib_s'] for run in own):.1f} "
            f"| {statistics.mean(map(len, used)):.1f} | {sum(bool(u & {'0', '1'}) for u in used)} "
            f"| {sum(SLOW_TARGET in u for u in used)} |"
        )
    gains = [math.log(b["mib_s"] / a["mib_s"]) for a, b in zip(*runs.values())]
    draw = random.Random(1)
    means = sorted(statistics.fmean(draw.choices(gains, k=len(gains))) for _ in range(10000))
    ratio, low, high = map(math.exp, (statistics.fmean(gains), means[250], means[9749]))
    print(f"{ratio:.2f} times as fast (95% bootstrap interval {low:.2f} to {high:.2f}, measured)")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="for the results; it must be new")
    parser.add_argument("--pairs", type=int, default=12)
    parser.add_argument("--undisturbed", action="store_true", help="no load and no slow target")
    parser.add_argument(
        "--former", type=Path, default=BUILD / "stripecastd", help="the service without monitoring"
    )
    arguments = parser.parse_args()
    folder = arguments.folder.resolve()
    folder.mkdir()
    # A release opens older models, but no newer ones.
    train = [arguments.former.with_name("stripecast"), "train", "-q", folder / "runs.csv"]
    # `run` sets the directory's layout too, and would refuse a model of placed files alone.
    write_table(folder / "runs.csv", [{**run, "mechanism": ""} for run in read_table(ERRATIC)])
    subprocess.run([*train, "-o", folder / "site.model"], check=True)
    # Only a single file can be put on named targets. The loads have the other two nodes.
    jobs = [run for run in read_table(ERRATIC) if run["filestrategy"] == "shared-file"]
    jobs = [job for job in jobs if int(job["nodes"]) <= 2]
    runs: dict[str, list[Row]] = {name: [] for name in SERVICES}
    with ExitStack() as stack:
        start_services(stack, folder, arguments.former)
        if not arguments.undisturbed:
            disturb(stack)
        time.sleep(WARM_UP_SECONDS)
        for pair, job in enumerate(random.Random(1).sample(jobs, arguments.pairs)):
            for name in SERVICES[:: -1 if pair % 2 else 1]:
                runs[name].append(play(job, folder / name))
    write_table(folder / "results.csv", [run for own in runs.values() for run in own])
    report(runs)


main()
