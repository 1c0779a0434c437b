"""What the trials on the testbed share."""

import csv
import os
import subprocess
from pathlib import Path
from typing import Any

BUILD = Path(os.environ["STRIPECAST_BUILD"])
TESTBED_TOOLS = Path(__file__).resolve().parents[1] / "testbed"
LAUNCH = str(TESTBED_TOOLS / "launch")
SITE_COMMAND = str(TESTBED_TOOLS / "site-command")
PLACING = ["--placed", "--fs-command", SITE_COMMAND, "--launcher"]
PLACING += [LAUNCH + " {procs} {ppn}+{first}"]

Row = dict[str, Any]


def stripecast(*words: object) -> str:
    return subprocess.check_output([str(w) for w in (BUILD / "stripecast", *words)], text=True)


def read_table(path: Path) -> list[Row]:
    with path.open() as table:
        return list(csv.DictReader(table))


def write_table(path: Path, rows: list[Row]) -> None:
    with path.open("w") as table:
        writer = csv.DictWriter(table, rows[0])
        writer.writeheader()
        writer.writerows(rows)
