"""Compares `stripecast inspect` with the expected.csv of a folder, and with its truth.csv if it has
one. Usage: check_darshan.py FOLDER [FLAG...]"""

import csv
import json
import subprocess
import sys
from pathlib import Path

folder = Path(sys.argv[1])


def inspect(name):
    words = ["stripecast", "inspect", str(folder / name), "--format", "json", *sys.argv[2:]]
    done = subprocess.run(words, capture_output=True, text=True, check=False)
    assert done.returncode in (0, 1), (name, done.stderr)
    return json.loads(done.stdout) if done.returncode == 0 else None


def as_parser_prints(log):
    top = log["top_file"] or {}
    components = (top.get("layout") or {}).get("components", [])
    row = {
        "status": "ok",
        "log_version": log["log_version"],
        "lib_ver": log["darshan_version"],
        "compression": log["compression"],
        "nprocs": log["procs"],
        "modules": {f"{m['name']}:{m['version']}" for m in log["modules"].values()},
        "partial": int(log["partial"]),
        "partial_modules": set(log["partial_modules"]),
        "top_file_id": top.get("id"),
        "top_file_bytes": top.get("bytes"),
        "lustre_stripe_count": ";".join(str(c["count"]) for c in components),
        "lustre_stripe_size": ";".join(str(c["stripe_size"]) for c in components),
        "distinct_hosts": log["hosts"],
        "run_time_s": log["run_time_s"],
    }
    for level in ("posix", "mpiio", "stdio"):
        module = log["modules"].get(level, {})
        for key in ("records", "bytes_read", "bytes_written", "reads", "writes"):
            row[f"{level}_{key}"] = module.get(key)
        row[f"{level}_agg_perf_mib_s"] = module.get("mib_s")
    return row


def agrees(column, value, printed):
    if isinstance(value, set):
        return value == set(filter(None, printed.split(";")))
    if column == "run_time_s":  # darshan-parser prints a negative one for a job that died
        return float(printed) < 0 if value is None else abs(value - float(printed)) < 1e-4
    if column.endswith("mib_s") and printed:
        return abs(value - float(printed)) <= 2e-6
    return str("" if value is None else value) == printed


def check_expected(expected):
    log = inspect(expected["file"])
    assert (log is None) == (expected["status"] == "rejected"), expected["file"]
    found = as_parser_prints(log) if log else {}
    for column in list(expected)[1:] if log else []:
        assert agrees(column, found[column], expected[column]), (expected["file"], column, found)


def check_truth(truth):
    log = inspect(truth["file"])
    operations = ["read", "write"] if truth["operation"] == "both" else [truth["operation"]]
    assert sorted(p["operation"] for p in log["patterns"]) == operations, truth["file"]
    strategy = {"shared": "shared-file", "single-process": "file-per-process"}
    has_hosts = "1" in (truth["dxt"], truth["apmpi"], truth["procs"])
    want = {
        "procs": int(truth["procs"]),
        "nodes": int(truth["nodes"]) if has_hosts and not sys.argv[2:] else log["nodes"],
        "api": truth["api"].lower(),
        "collective": int(truth["collective"]),
        "filestrategy": strategy.get(truth["file_strategy"], truth["file_strategy"]),
        "reqsize": int(truth["request_size"]),
        "spatiality": truth["spatiality"],
    }
    assert has_hosts or log["nodes"] is None, truth["file"]
    for pattern in log["patterns"]:
        assert {key: pattern[key] for key in want} == want, (truth["file"], pattern)
        moved = int(truth["bytes_read" if pattern["operation"] == "read" else "bytes_written"])
        assert moved <= pattern["totaldata"] <= 1.02 * moved, truth["file"]


checks = {"expected.csv": check_expected, "truth.csv": check_truth}
for table, check in checks.items():
    if (folder / table).exists() and (table == "truth.csv" or not sys.argv[2:]):
        rows = list(csv.DictReader((folder / table).read_text().splitlines()))
        for row in rows:
            check(row)
        print(f"{table}: {len(rows)} logs agree")
