"""Plants causes of slow I/O in a job, asks `advise` for them, applies the remedy, and runs again.

DARSHAN_RUNTIME=.../libdarshan.so scripts/test-system build python3 bench/causes.py FOLDER

FOLDER gets the logs and the measured times. Jobs that it already has are not run again, so a second
call only asks `advise` anew.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import zipfile
from dataclasses import dataclass, field, replace
from pathlib import Path

from on_testbed import BUILD, LAUNCH, SITE_COMMAND, Row, stripecast

KIB, MIB = 1 << 10, 1 << 20
NODES, TARGETS = 4, 8
SWEEP = Path(__file__).resolve().parents[1] / "examples/cephfs-sweep.csv"
IMPORTER = """import importlib, sys, time
start = time.monotonic()
for number in range(int(sys.argv[1])):
    importlib.import_module(f"package_{number // 20}.module_{number}")
print(time.monotonic() - start)
"""


@dataclass(frozen=True)
class Job:
    keys: dict[str, int]  # of causes_program.c; or `modules` and `zipped`, for Python
    stripes: int = TARGETS
    stripe_size: int = MIB
    hints: dict[str, str] = field(default_factory=dict)
    script: str = ""  # lines of the job script, before the launch


@dataclass(frozen=True)
class Case:
    name: str  # the code that is planted, or healthy_...
    job: Job
    mended: Job | None = None
    also_true: tuple[str, ...] = ()  # other codes that describe the job rightly


def cases(procs: int, scale: float, seed: int) -> list[Case]:
    def job(mib: float, request: int, **keys: int) -> Job:
        """`mib` is of all ranks, at a scale of 1."""
        count = max(round(mib * scale * MIB / procs / request), 1)
        return Job({"size": count * request, "request": request, **keys})

    def planted(name: str, bad: Job, also_true: tuple[str, ...] = (), **changes: int) -> Case:
        return Case(name, bad, Job(bad.keys | changes), also_true)

    def at_once(bad: Job) -> int:
        return bad.keys["size"]

    independent = job(2, 4 * KIB, mpiio=1, interleave=1)
    sieved = job(8, 256 * KIB, piece=16 * KIB)
    shuffled = job(48, 8 * KIB, each=1, seed=seed)
    tiny = job(8, 64, each=1)
    stream = job(32, 2, stdio=1, each=1)
    files = job(8, 4 * KIB, each=1, split=1)
    reread = job(64 * procs, MIB, read=1, same=1)
    collective = job(48, 2 * MIB, collective=1, interleave=1)
    funnelled = job(32, 2 * MIB, collective=1, piece=256 * KIB)
    shared = job(48, 2 * MIB)
    gathered = replace(job(32, MIB, gather=1), stripes=1)
    modules = round(800 * scale)
    return [
        planted(
            "independent_io", independent, collective=1, piece=4 * KIB, request=at_once(independent)
        ),
        planted("data_sieving", sieved, collective=1),
        planted("sparse_writes", job(8, 256 * KIB, collective=1, piece=KIB, spread=8), spread=1),
        planted("collective_overhead", job(48, MIB, collective=1, read=1, piece=2), piece=MIB),
        Case(
            "few_writers",
            replace(funnelled, hints={"cb_nodes": "1", "cb_buffer_size": str(MIB)}),
            replace(funnelled, hints={"cb_buffer_size": str(MIB)}),
        ),
        planted("misaligned", job(64, MIB, interleave=1, shift=2000), shift=0),
        planted("random_access", shuffled, ("tiny_requests",), seed=0),
        planted("tiny_requests", tiny, request=at_once(tiny)),
        planted("redundant_reads", reread, same=0, size=at_once(reread) // procs // MIB * MIB),
        planted("frequent_sync", job(40, 64 * KIB, each=1, sync=1), sync=0),
        planted("stdio", stream, request=MIB, size=at_once(stream) // MIB * MIB),
        planted("rank_imbalance", job(24, MIB, collective=1, interleave=1, fill=1), fill=0),
        Case("single_process", gathered, replace(gathered, keys=job(32, MIB, each=1).keys)),
        planted("many_files", files, split=0),
        planted("metadata", job(96, 16 * KIB, read=1, reopen=1), reopen=0),
        Case("python_imports", Job({"modules": modules}), Job({"modules": modules, "zipped": 1})),
        Case("one_stripe", replace(job(32, MIB), stripes=1), job(32, MIB), ("few_stripes",)),
        Case("few_stripes", replace(job(48, 2 * MIB), stripes=2), job(48, 2 * MIB)),
        Case("healthy_own_files", job(128, 4 * MIB, each=1)),
        Case("healthy_collective", collective),
        Case("healthy_shared", shared),
        Case("healthy_independent", job(48, 2 * MIB, mpiio=1, interleave=1)),
        Case("healthy_stream", job(128, MIB, stdio=1, each=1)),
        Case("healthy_read", job(192, 4 * MIB, read=1)),
        Case("healthy_cached_read", job(32, MIB, read=1, each=1, passes=8)),
    ]


def launch(job: Job, procs: int, *command: object) -> float:
    words = ["bash", "-c", f'{job.script}\nexec "$@"', "job", LAUNCH, procs, max(procs // NODES, 1)]
    with tempfile.TemporaryDirectory() as folder:
        hints = Path(folder) / "hints"
        hints.write_text("".join(f"{key} {value}\n" for key, value in job.hints.items()))
        environment = os.environ | {"ROMIO_HINTS": str(hints)}
        line = [str(word) for word in (*words, *command)]
        return float(subprocess.check_output(line, cwd=folder, env=environment, timeout=120))


def words_of(keys: dict[str, int]) -> list[str]:
    return [f"{key}={value}" for key, value in keys.items()]


def write_modules(directory: Path, count: int, is_zipped: bool) -> Path:
    """Returns what to put on Python's path."""
    text = "".join(f"def function_{i}(x):\n    return x + {i}\n" for i in range(5))
    names = {
        f"package_{n // 20}/{name}.py" for n in range(count) for name in ("__init__", f"module_{n}")
    }
    if is_zipped:
        with zipfile.ZipFile(directory / "modules.zip", "w") as archive:
            for name in names:
                archive.writestr(name, text)
        return directory / "modules.zip"
    for name in names:
        (directory / name).parent.mkdir(exist_ok=True)
        (directory / name).write_text(text)
    return directory


def measure(job: Job, procs: int, log: Path) -> float:
    """The seconds are by the program's own clock, and not by Darshan's."""
    mounts = Path(os.environ["TESTBED"]) / "mnt"
    directory = Path(tempfile.mkdtemp(prefix="job", dir=mounts / "0"))
    subprocess.check_call([SITE_COMMAND, "set", directory, str(job.stripes), str(job.stripe_size)])
    log.unlink(missing_ok=True)
    preload = f"{BUILD}/testbed/libnap.so {os.environ['DARSHAN_RUNTIME']}"
    traced = ["env", f"LD_PRELOAD={preload}", f"DARSHAN_LOGFILE={log}"]
    traced += [f"PATH={BUILD}:{Path(sys.executable).parent}"]
    if "modules" in job.keys:
        # Another node writes them, so that they are not in the cache of the one that imports.
        path = write_modules(
            mounts / "1" / directory.name, job.keys["modules"], "zipped" in job.keys
        )
        (directory / "train.py").write_text(IMPORTER)
        traced += [
            "DARSHAN_ENABLE_NONMPI=1",
            f"DARSHAN_EXCLUDE_DIRS={sys.base_prefix},/usr,/etc,/proc",
        ]
        traced += [f"PYTHONPATH={mounts / '0' / path.relative_to(mounts / '1')}"]
        seconds = launch(
            job, 1, *traced, "python3", "-BS", directory / "train.py", job.keys["modules"]
        )
    else:
        if job.keys.get("read"):
            each, size = job.keys.get("each", 0), job.keys["size"]
            whole = size if each or job.keys.get("same") else size * procs
            keys = {"each": each, "size": whole, "request": size}
            launch(
                Job({}),
                procs if each else 1,
                BUILD / "causes-program",
                directory / "data",
                *words_of(keys),
            )
        seconds = launch(
            job, procs, *traced, "causes-program", directory / "data", *words_of(job.keys)
        )
    shutil.rmtree(directory)
    return seconds


def advise(log: Path, job: Job, model: Path | None) -> Row:
    flags = ["-m", model, "--current", job.stripes, "--targets", TARGETS] if model else []
    nodes = 1 if "modules" in job.keys else NODES
    answer: Row = json.loads(
        stripecast("advise", "-q", log, "--nodes", nodes, "--format=json", *flags)
    )
    return answer


def remedied(job: Job, mended: Job, answer: Row) -> tuple[str, Job]:
    """Takes the first step as printed if it is a hint or a layout. The others change the code, or
    need Slurm or Fortran, and the program's mended form stands for them."""
    cause = answer["causes"][0]
    snippet = cause["remedy_steps"][0]["snippet"] or ""
    if "ROMIO_HINTS" in snippet:
        return "hint", replace(job, script=snippet)
    if cause["code"] in ("one_stripe", "few_stripes"):
        layout = answer["advice"][0]["advised_layout"]
        return "layout", replace(job, stripes=layout["count"], stripe_size=layout["stripe_size"])
    return "program", mended


def try_case(case: Case, procs: int, folder: Path) -> Row:
    record = folder / f"{case.name}.json"
    log = folder / f"{case.name}.darshan"
    row: Row = json.loads(record.read_text()) if record.exists() else {"name": case.name}
    if "before" not in row:
        row["before"] = measure(case.job, procs, log)
    # A log of CephFS shows no layout, so only a model can judge the stripes.
    model = folder / "model" if case.job.stripes < TARGETS and "stripe" in case.name else None
    answer = advise(log, case.job, model)
    causes = answer["causes"]
    codes = [cause["code"] for cause in causes]
    row["is_healthy"] = case.mended is None
    same = (case.name, "few_stripes") if case.name == "one_stripe" else (case.name,)
    row["is_right"] = not codes if row["is_healthy"] else bool(codes) and codes[0] in same
    row["false"] = [code for code in codes if code not in (case.name, *case.also_true)]
    row["causes"] = [[c["code"], c["seconds_low"], c["seconds_high"]] for c in causes]
    if case.mended and "after" not in row:
        row["remedy"], job = (
            remedied(case.job, case.mended, answer) if row["is_right"] else ("program", case.mended)
        )
        row["after"] = measure(job, procs, folder / f"{case.name}-after.darshan")
    record.write_text(json.dumps(row))
    return row


def report(rows: list[Row]) -> None:
    for row in rows:
        after = f"{row['after']:5.2f} s by {row['remedy']}" if "after" in row else ""
        found = ", ".join(f"{code} {low:.2f} to {high:.2f}" for code, low, high in row["causes"])
        mark = " " if row["is_right"] and not row["false"] else "!"
        print(f"{mark} {row['name']:20} {row['before']:5.2f} s {after:19} {found or 'nothing'}")
    planted = [row for row in rows if not row["is_healthy"]]
    healthy = [row for row in rows if row["is_healthy"]]
    found_first = [row for row in planted if row["is_right"]]
    for label, hits in {
        "The first cause was the planted one": [row["is_right"] for row in planted],
        "A false cause was shown": [bool(row["false"]) for row in rows],
        "A healthy job had nothing to fix": [row["is_right"] for row in healthy],
        "The time saved lay in the range": [
            row["causes"][0][1] <= row["before"] - row["after"] <= row["causes"][0][2]
            for row in found_first
        ],
    }.items():
        print(f"{label}: {sum(hits)} of {len(hits)} (measured)")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--procs", type=int, default=8, choices=range(NODES, 33, NODES))
    parser.add_argument("--scale", type=float, default=1, help="of the data")
    parser.add_argument("--seed", type=int, default=1, help="of the random order; not 0")
    parser.add_argument("--only", default="", help="a regular expression for the names of cases")
    options = parser.parse_args()
    if not Path(os.environ.get("DARSHAN_RUNTIME", "")).is_file():
        parser.error("DARSHAN_RUNTIME must name libdarshan.so")
    subprocess.check_call(["cmake", "--build", BUILD, "--target", "causes-program"], stdout=2)
    folder = options.folder.resolve()
    folder.mkdir(parents=True, exist_ok=True)
    if not (folder / "model").exists():
        stripecast("train", "-q", SWEEP, "-o", folder / "model")
    chosen = cases(options.procs, options.scale, options.seed)
    report([try_case(c, options.procs, folder) for c in chosen if re.search(options.only, c.name)])


if __name__ == "__main__":
    main()
