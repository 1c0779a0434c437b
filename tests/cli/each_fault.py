"""Fails each allocation and write of a command in turn: each_fault.py [OPTION...] WORD...

Every run starts from the working directory as it is now. It must give the right result, or else
an error and no file that is neither the old nor the new one. A sanitizer build also finds leaks.

--then CHECK     a shell command that must succeed after a failure, in place of that rule for files
--partial CHECK  the command may warn and leave something out; CHECK then judges its output
"""

import os
import re
import subprocess
import sys
from pathlib import Path

SAMPLE = 10**9 if os.environ.get("STRIPECAST_ALL_FAULTS") else 12
CAUSE = re.compile(rb"warning: .*(memory|space)")
words, checks = sys.argv[1:], {}
while words[0] in ("--then", "--partial"):
    checks[words[0]], words = words[1], words[2:]
check, partial = checks.get("--then"), checks.get("--partial")
counts = Path(os.environ["BATS_FILE_TMPDIR"]) / "counts"


def files():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def run(**variables):
    for path in files():
        path.unlink()
    for path, content in before.items():
        path.write_bytes(content)
    command = ["stripecast-faulty", *words, "--threads=1"]
    return subprocess.run(command, env=os.environ | variables, capture_output=True, timeout=60)


def fault_of(result):
    now = files()
    if result.returncode == 0:
        if result.stdout == good.stdout and (check or now == after):
            return None
        # Only a command that may leave something out can end well with another result. It must
        # then name the cause, and pass that case's own check.
        if partial and CAUSE.search(result.stderr.replace(good.stderr, b"")):
            failed = subprocess.run(partial, shell=True, input=result.stdout).returncode
            return "wrong in what is left" if failed else None
        return "wrong"
    if result.returncode != 1 or not re.search(rb"error: .*(memory|space)", result.stderr):
        return f"status {result.returncode}, without the cause"
    if check:
        return "the check failed" if subprocess.run(check, shell=True).returncode else None
    damaged = [p for p in now | before if now.get(p) not in (before.get(p), after.get(p))]
    return f"damaged: {damaged}" if damaged else None


before = files()
good = run(FAULT_COUNTS=str(counts))
after = files()
assert good.returncode == 0, good.stderr
faults = errors = 0
for name, total in zip(("ALLOCATION", "WRITE"), map(int, counts.read_text().split())):
    for number in range(1, total + 1, max(total // SAMPLE, 1)):
        result = run(**{f"FAILING_{name}": str(number)})
        errors += result.returncode != 0
        if fault := fault_of(result):
            faults += 1
            print(f"{name} {number} of {total}: {fault}: {result.stderr.decode()[-1500:]}")
        if faults > 2:
            sys.exit(1)
run()
sys.exit(faults > 0 or errors == 0)
