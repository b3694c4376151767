"""From cancelling an SVM in the middle of a fit to the end of its process, locally and on Dask."""

import argparse
import statistics
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

from benchmarks.cluster import write_table
from benchmarks.dask_cluster import DaskCluster
from benchmarks.measure import duration, heading, row
from benchmarks.service import Service, running_service

TARGET_SECONDS = 1
SVM = {"name": "svm", "params": {"kernel": "rbf", "C": 1e6}}
FITTING_SECONDS = 3


def time_cancels(service: Service, parent: psutil.Process, table: Path, n: int) -> list[float]:
    """`parent` is the process whose child does the fitting."""
    request = {"dataset_id": service.upload(table)["id"], "target": "y", "learner": SVM}
    timings = []
    for _ in range(n):
        path = f"jobs/{service.call('POST', 'jobs', json=request)['id']}"
        fitter = _await_fitter(service, path, parent)
        started = time.perf_counter()
        job = service.call("POST", f"{path}/cancel")
        with suppress(psutil.NoSuchProcess):
            while fitter.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.001)
                if time.perf_counter() - started > 60:
                    raise RuntimeError("The fitting process was not stopped.")
        timings.append(time.perf_counter() - started)
        if job["status"] != "cancelled":
            raise RuntimeError(job)
    return timings


def _await_fitter(service: Service, path: str, parent: psutil.Process) -> psutil.Process:
    """The only child that still computes, once the spares have done importing."""
    while True:
        try:
            before = {child: child.cpu_times().user for child in parent.children()}
            time.sleep(FITTING_SECONDS)
            busy = [child for child, used in before.items() if child.cpu_times().user > used + 0.05]
        except psutil.NoSuchProcess:  # The one cancelled last.
            continue
        job = service.call("GET", path)
        if job["status"] not in ("queued", "running"):
            raise RuntimeError(job)
        if job["progress"]["stage"] == "training" and len(busy) == 1:
            return busy[0]


def _report(where: str, timings: list[float]) -> None:
    judged = f"{TARGET_SECONDS} s {'met' if max(timings) <= TARGET_SECONDS else 'missed'}"
    row(where, duration(statistics.median(timings)), duration(max(timings)), judged)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.cancel", description=__doc__)
    parser.add_argument("--repeats", type=int, default=5)
    repeats = parser.parse_args().repeats
    heading("Cancelling an SVM on 30,000 rows", "Where", "Median", "Slowest", "Target")
    with tempfile.TemporaryDirectory() as folder, DaskCluster(Path(folder)) as cluster:
        table = write_table(Path(folder, "table.csv"), 30_000)
        with running_service() as service:
            _report("Locally", time_cancels(service, psutil.Process(service.pid), table, repeats))
        cluster.start_scheduler()
        worker = cluster.start_worker("--nthreads", "1", "--no-nanny")
        with running_service(dask_scheduler=cluster.address) as service:
            _report("On Dask", time_cancels(service, worker.process, table, repeats))


if __name__ == "__main__":
    main()
