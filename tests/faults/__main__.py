"""Puts jobs through kills, freezes, database restarts and a full disk. For Linux."""

import argparse
import shutil
import sys
import tempfile
import time

from tests.faults.deployment import deployed
from tests.faults.run import run_faults
from tests.postgres import find_binaries

parser = argparse.ArgumentParser(prog="python -m tests.faults", description=__doc__)
parser.add_argument("database", choices=["sqlite", "postgresql"])
parser.add_argument("--jobs", type=int, default=200)
parser.add_argument("--faults", type=int, default=54)
parser.add_argument("--seed", type=int, default=0)
parser.add_argument("--no-mount", action="store_true", help="limit file sizes; mount no tmpfs")
options = parser.parse_args()

binaries = None
if options.database == "postgresql":
    binaries = find_binaries() or sys.exit("PostgreSQL's initdb and pg_ctl are not installed.")
folder = tempfile.mkdtemp(prefix="faults-")
print(f"The logs are in {folder}, and stay there if the run fails.")
started = time.monotonic()
with deployed(folder, binaries, 256 + 4 * options.jobs, not options.no_mount) as deployment:
    report = run_faults(deployment, options.jobs, options.faults, options.seed, print)
shutil.rmtree(folder)
for name, counts in report.items():
    print(f"{name}: {dict(counts.most_common())}")
print(f"Passed in {time.monotonic() - started:.0f} seconds.")
