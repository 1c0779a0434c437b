"""Compares `stripecast import` with the expected.csv of a folder. Usage: check_ior.py FOLDER"""

import csv
import itertools
import json
import subprocess
import sys
from pathlib import Path

folder = Path(sys.argv[1])
NUMBERS = {
    "collective": "collective",
    "nodes": "nodes",
    "procs": "procs",
    "transfer_size": "reqsize",
    "block_size": "blocksize",
    "segments": "segments",
    "aggregate_size": "planned",
    "bytes_moved": "totaldata",
    "repetitions": "repetitions",
    "summary_max_mib_s": "summary_max",
    "summary_mean_mib_s": "summary_mean",
    "stripe_count": "ost_number",
    "stripe_size": "stripe_size",
    "complete": "complete",
}
WORDS = {"shared": "shared-file", "NCMPI": "pnetcdf", "mpi hint": "hint", "": None}
NOT_IN_CSV = {"collective", "nodes", "repetitions", "api", "filestrategy", "spatiality"}


def wanted(row):
    """What each run of that test and operation must say."""
    want = {key: float(row[name]) if row[name] else None for name, key in NUMBERS.items()}
    want["api"] = WORDS.get(row["api"], row["api"].lower())
    want["filestrategy"] = WORDS.get(row["file_strategy"], row["file_strategy"])
    want["count_from"] = WORDS.get(row["stripe_from"], row["stripe_from"])
    want["spatiality"] = row["spatiality"]
    want["ior_version"] = row["ior_version"]
    is_csv = row["file"].endswith(".csv")
    if is_csv:
        want.update(dict.fromkeys(NOT_IN_CSV))
    if is_csv or "version " in row["note"]:
        del want["ior_version"]  # the file does not show it
    return want


checked = 0
with (folder / "expected.csv").open() as table:
    for name, group in itertools.groupby(csv.DictReader(table), lambda row: row["file"]):
        rows = [row for row in group if row["test"]]
        words = ["stripecast", "import", str(folder / name), "--format", "json"]
        done = subprocess.run(words, capture_output=True, text=True, check=False)
        assert done.returncode == (0 if rows else 1), (name, done.stderr)
        runs = json.loads(done.stdout)["runs"] if rows else []
        unclaimed = len(runs)
        for row in rows:
            key = (int(row["test"]), row["operation"])
            found = [run for run in runs if (run["test"], run["operation"]) == key]
            speeds = (row["bandwidth_mib_s"] or row["summary_mean_mib_s"]).split(";")
            assert [run["bandwidth"] for run in found] == [float(s) for s in speeds], (name, key)
            for run, (field, value) in itertools.product(found, wanted(row).items()):
                assert run[field] == value, (name, key, field, run[field], value)
            unclaimed -= len(found)
            checked += 1
        assert unclaimed == 0, name
print(f"{checked} rows agree")
