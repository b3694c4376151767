"""Every file format, and CSV of every shape."""

import gzip
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path

import pandas as pd
import polars as pl
from scipy.io.arff import loadarff
from sklearn.datasets import dump_svmlight_file, load_svmlight_file

from benchmarks.data import DataSet
from benchmarks.matrix.cell import Cell, Work
from benchmarks.matrix.tables import SHAPES, TALL, Table, Tables


def _write_arff(data: DataSet, path: Path) -> None:
    frame, lines = data.frame(), ["@relation table"]
    for column in frame:
        kind = "numeric" if column.dtype.is_numeric() else f"{{{','.join(column.unique())}}}"
        lines.append(f"@attribute {column.name} {kind}")
    path.write_text("\n".join([*lines, "@data", frame.write_csv(include_header=False)]))


# By suffix: how to write it, the reader's name, and the reader.
FORMATS = {
    "csv": (lambda data, path: path.write_bytes(data.text()), "pandas", pd.read_csv),
    "csv.gz": (
        lambda data, path: path.write_bytes(gzip.compress(data.text(), 1)),
        "pandas",
        pd.read_csv,
    ),
    "tsv": (
        lambda data, path: data.frame().write_csv(path, separator="\t"),
        "pandas",
        pd.read_table,
    ),
    "xlsx": (lambda data, path: data.frame().write_excel(path), "polars", pl.read_excel),
    "parquet": (lambda data, path: data.frame().write_parquet(path), "polars", pl.read_parquet),
    "json": (lambda data, path: data.frame().write_json(path), "pandas", pd.read_json),
    "jsonl": (
        lambda data, path: data.frame().write_ndjson(path),
        "pandas",
        partial(pd.read_json, lines=True),
    ),
    "arff": (_write_arff, "SciPy", loadarff),
    "libsvm": (
        lambda data, path: dump_svmlight_file(*data.arrays(), str(path), zero_based=False),
        "scikit-learn",
        load_svmlight_file,
    ),
}


def cells(tables: Tables) -> Iterator[Cell]:
    """we type, profile and store the table, and the baseline only reads it"""

    @cache
    def file(suffix: str, table: Table) -> Path:
        data = tables.data(table)
        path = data.path.with_suffix(f".sent.{suffix}")
        FORMATS[suffix][0](data, path)
        return path

    def ours(suffix: str, table: Table) -> Work:
        return partial(tables.service.upload, file(suffix, table))

    def theirs(suffix: str, table: Table) -> list[Work]:
        return [partial(FORMATS[suffix][2], file(suffix, table))]

    for suffix, (_, reader, _) in FORMATS.items():
        sample = TALL.capped(10_000 if suffix == "xlsx" else 50_000)
        for table in SHAPES if suffix == "csv" else [sample]:
            yield Cell(suffix, table, partial(ours, suffix), reader, partial(theirs, suffix), False)
