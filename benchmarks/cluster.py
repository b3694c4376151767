"""One long job on one Dask worker of one core, and on two: `python -m benchmarks.cluster`."""

import argparse
import statistics
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from benchmarks.dask_cluster import DaskCluster
from benchmarks.measure import duration, heading, row, timed, verdict
from benchmarks.service import Service, running_service

TARGET = 1.7
N_COLUMNS = 20


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=5_000)
    parser.add_argument("--repeats", type=int, default=3, help="Timings of each, after warming.")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, DaskCluster(Path(folder)) as cluster:
        table = write_table(Path(folder, "table.csv"), options.rows)
        cluster.start_scheduler()
        title = f"A forest on {options.rows:,} rows: 3 times 10 folds, and the final fit"
        heading(title, "Dask workers", "Time", "Speed-up", "Target", "Score")
        with running_service(dask_scheduler=cluster.address) as service:
            request = {"dataset_id": service.upload(table)["id"], "target": "y"}
            seconds = []
            for n_workers, target in (1, None), (2, TARGET):
                cluster.start_worker("--nthreads", "1")
                median, score = time_job(service, request, options.repeats)
                seconds.append(median)
                ratio = seconds[0] / median
                judged = verdict(ratio, target)
                row(n_workers, duration(median), f"{ratio:.2f}x", judged, f"{score:.6f}")


def write_table(path: Path, n_rows: int) -> Path:
    random = np.random.default_rng(0)
    values = random.normal(size=(n_rows, N_COLUMNS)).round(3)
    labels = values[:, 0] * values[:, 1] + values[:, 2] + random.normal(size=n_rows) > 0
    pl.DataFrame(values).with_columns(y=labels).write_csv(path)
    return path


def time_job(service: Service, request: dict[str, Any], repeats: int) -> tuple[float, float]:
    """The median seconds from submission to the stored result, and the score."""
    request = request | {"learner": {"name": "random_forest"}}
    service.run_job(request | {"evaluation": {"folds": 10}})
    request |= {"evaluation": {"folds": 10, "repeats": 3}}
    timings = [timed(lambda: service.run_job(request)) for _ in range(repeats)]
    return statistics.median(one[0] for one in timings), timings[-1][1]["summary"]["value"]


if __name__ == "__main__":
    main()
