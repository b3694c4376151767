"""From the first byte sent until a table is stored and profiled, beside `pandas.read_csv`."""

import importlib.util
from functools import partial
from pathlib import Path

import pandas as pd
import polars as pl

from benchmarks.data import DataSet
from benchmarks.measure import Run, duration, heading, row
from benchmarks.memory import peak_growth
from benchmarks.service import running_service

MOST_TIMES_PANDAS = 1.5
MOST_TIMES_FILE = 5


def run(run: Run) -> None:
    arrow = "with" if importlib.util.find_spec("pyarrow") else "without"
    columns = "File", "Size", "Ours", "pandas", "Times pandas' time", "Peak memory, times the file"
    heading(f"Upload, beside pandas {pd.__version__} {arrow} pyarrow", *columns)
    files = {
        "`iris`": lambda: run.data["iris"].text(),
        "`adult` x 2": partial(_taller, run, "adult", 2),
        "`adult` x 20": partial(_taller, run, "adult", 20),
        "`seeded-1000000`": lambda: run.data["seeded-1000000"].text(),
        "A tenth of `hiva`'s columns": partial(_narrower, run, "hiva", 10),
        "`hiva`": lambda: run.data["hiva"].text(),
    }
    for title, make in files.items():
        if run.only not in title:
            continue
        path = run.data.write("upload", make())
        timings = run.medians(
            {"ours": partial(run.service.upload, path), "pandas": partial(pd.read_csv, path)}
        )
        (ours, _), (theirs, _) = timings["ours"], timings["pandas"]
        size = path.stat().st_size
        time_cell = f"{ours / theirs:.2f}"
        memory = _peak_growth(path, run.data["iris"]) / size if size > 10**6 else None
        memory_cell = "" if memory is None else f"{memory:.1f}"
        if title == "`adult` x 20":
            time_cell += _against(ours / theirs, MOST_TIMES_PANDAS)
            memory_cell += _against(memory, MOST_TIMES_FILE)
        row(title, f"{size / 1e6:.3g} MB", duration(ours), duration(theirs), time_cell, memory_cell)


def _against(value: float, most: float) -> str:
    return f" (at most {most}: {'met' if value <= most else 'missed'})"


def _taller(run: Run, name: str, times: int) -> bytes:
    header, _, body = run.data[name].text().partition(b"\n")
    return header + b"\n" + body * times


def _narrower(run: Run, name: str, times: int) -> bytes:
    frame = pl.read_csv(run.data[name].text(), infer_schema=False)
    return frame[:, -frame.width // times :].write_csv().encode()


def _peak_growth(path: Path, warming: DataSet) -> int:
    """Of resident memory, in a new service: one that has freed some would hide it."""
    with running_service(spare_children="0") as service:
        # The job waits for the child, whose imports would count as growth.
        request = {"dataset_id": service.upload(warming.path)["id"], "target": warming.target}
        service.run_job(request | {"learner": {"name": "majority"}})
        return peak_growth(partial(service.upload, path), service.pid, every=0.002)[1]
