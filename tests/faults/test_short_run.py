import sys

import pytest

from tests.faults.deployment import deployed
from tests.faults.run import run_faults


@pytest.mark.skipif(sys.platform != "linux", reason="needs signals, and tmpfs or prlimit")
@pytest.mark.parametrize("database", ["sqlite", "postgresql"])
def test_jobs_end_once_and_rightly_through_one_fault_of_each_kind(database, request, tmp_path):
    binaries = request.getfixturevalue("postgres_binaries") if database == "postgresql" else None
    with deployed(tmp_path, binaries, megabytes=200) as deployment:
        n_faults = len(deployment.faults)
        report = run_faults(deployment, 2 * n_faults, n_faults, seed=0)
    assert report["jobs"]["succeeded"] > n_faults
