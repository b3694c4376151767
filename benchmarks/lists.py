"""The list routes, with 100,000 jobs and as many models stored."""

import argparse
import statistics
import tempfile

from sqlalchemy import insert, select

from benchmarks.measure import duration, heading, row, timed
from benchmarks.service import Service, running_service
from foldwise.store.database import Database
from foldwise.store.opening import open_beside
from foldwise.store.tables import jobs, models

REQUEST = {"dataset_id": "ds_example", "target": "species", "learner": {"name": "majority"}}
# One filter matches every job, and the others only the oldest or none.
PATHS = (
    "/v1/jobs",
    "/v1/jobs?limit=10000",
    "/v1/jobs?status=succeeded&kind=train",
    "/v1/jobs?dataset_id=ds_example",
    "/v1/jobs?status=queued",
    "/v1/jobs?kind=sweep",
    "/v1/jobs?status=failed&kind=train",
    "/v1/models",
    "/metrics",
)
BATCH = 5_000
REPEATS = 9


def multiply(database: Database, n_copies: int) -> None:
    """Copy the one job and the one model, as if they were made from 100 other datasets."""
    for table in (jobs, models):
        with database.read() as connection:
            original = connection.execute(select(table)).one()._asdict()
        del original["position"]
        for start in range(0, n_copies, BATCH):
            copies = [
                original | {"id": f"{original['id']}_{at}", "dataset_id": f"ds_{at % 100}"}
                for at in range(start, min(start + BATCH, n_copies))
            ]
            with database.write() as connection:
                connection.execute(insert(table), copies)


def _time(service: Service, path: str) -> str:
    timings = [timed(lambda: service.client.get(path).raise_for_status()) for _ in range(REPEATS)]
    return duration(statistics.median(seconds for seconds, _ in timings))


def _deepest_cursor(service: Service) -> str | None:
    """That of the last 10,000."""
    cursor = None
    paging = {"limit": 10_000}
    while following := service.call("GET", "jobs", params=paging)["next_cursor"]:
        paging["cursor"] = cursor = following
    return cursor


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.lists", description=__doc__)
    parser.add_argument("--jobs", type=int, default=100_000)
    parser.add_argument("--database", help="an empty database's URL; default: SQLite")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        url = options.database or f"sqlite:///{folder}/bench.db"
        with running_service(url) as service, open_beside(url) as database:
            service.run_job(REQUEST)
            multiply(database, options.jobs - 1)
            heading(f"With {options.jobs:,} jobs and models", "GET", f"Median of {REPEATS}")
            for path in PATHS:
                row(f"`{path}`", _time(service, path))
            if cursor := _deepest_cursor(service):
                row("`/v1/jobs?cursor=`, near the end", _time(service, f"/v1/jobs?cursor={cursor}"))


if __name__ == "__main__":
    main()
