"""The tables of the matrix, each cut to size and uploaded once."""

from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any

from benchmarks.data import DataSet
from benchmarks.measure import Run

FEWEST_ROWS = 1000
"""A table with fewer has no tenth worth timing."""
JOB_SECONDS = 90


@dataclass(frozen=True)
class Table:
    name: str
    n_rows: int
    n_columns: int | None = None  # Of a wide table, which grows by its columns.

    def __str__(self) -> str:
        return f"`{self.name}` ({self.n_rows:,} rows)"

    def capped(self, n_rows: int) -> Table:
        return replace(self, n_rows=min(self.n_rows, n_rows))

    def tenth(self) -> Table | None:
        if self.n_columns:
            return replace(self, n_columns=self.n_columns // 10)
        return self.capped(self.n_rows // 10) if self.n_rows >= FEWEST_ROWS else None


SMALL = Table("iris", 150)
TALL = Table("seeded-1000000", 1_000_000)
WIDE = Table("hiva", 3845, 1617)
MANY_CLASSES = Table("letter", 20_000)
MANY_CATEGORIES = Table("seeded-20000-2000", 20_000)
MIDDLING = Table("seeded-10000", 10_000)
TWO_CLASSES = Table("spambase", 4601)
SHAPES = (SMALL, TALL, WIDE, MANY_CLASSES, MANY_CATEGORIES)


class Tables:
    def __init__(self, run: Run) -> None:
        self.service, self.folder = run.service, run.data
        self._whole = cache(self._whole)
        self.data, self.dataset_id = cache(self.data), cache(self.dataset_id)

    def _whole(self, name: str) -> Any:
        data = self.folder[name]
        return data.frame(), data.target

    def data(self, table: Table) -> DataSet:
        frame, target = self._whole(table.name)
        if table.n_rows < len(frame):
            frame = frame.sample(table.n_rows, seed=0)
        frame = frame.select(*frame.drop(target).columns[: table.n_columns], target)
        name = f"{table.name}-{frame.height}x{frame.width}"
        return DataSet(self.folder.write(name, frame.write_csv().encode()), target)

    def dataset_id(self, table: Table) -> str:
        return self.service.upload(self.data(table).path)["id"]

    def run_job(self, fields: dict[str, Any], table: Table) -> dict[str, Any]:
        known = {"dataset_id": self.dataset_id(table), "target": self.data(table).target}
        return self.service.run_job(known | {"time_limit_seconds": JOB_SECONDS} | fields)

    def job(self, fields: dict[str, Any], table: Table) -> Any:
        """Work that runs the job and gives its score. The upload is outside the clock."""
        self.dataset_id(table)
        return partial(self._score, fields, table)

    def _score(self, fields: dict[str, Any], table: Table) -> float | None:
        summary = self.run_job(fields, table)["summary"]
        return summary["value"] if summary and summary["metric"] == "accuracy" else None
