"""From a model's input columns to its features. A date gives several; any other column, one."""

from collections.abc import Mapping, Sequence
from typing import Literal

import numpy as np
import polars as pl

from foldwise.cells.coder import Coder, CoderType, code_column
from foldwise.contract.datasets import ColumnType
from foldwise.ml.compiled.layout import Floats, Integers
from foldwise.ml.preparation.features import Features
from foldwise.ml.preparation.table import StoredTable

DATE_PARTS: tuple[Literal["month", "weekday", "hour"] | None, ...] = (
    None,
    "month",
    "weekday",
    "hour",
)
_DAY = 86_400


def read_inputs(
    table: StoredTable,
    cells: Mapping[str, pl.Series],
    names: Sequence[str],
    types: Mapping[str, ColumnType],
    rows: Integers,
) -> tuple[list[Coder], list[Floats]]:
    """The coder of each named column, and its values in `rows`."""
    coders, columns = [], []
    for name in names:
        as_type = _coder_type(types.get(name, table.columns[name].type), cells[name])
        # A category is one that a labelled row has. Other cells keep their row for messages.
        narrows = len(rows) < table.n_rows
        narrow_first = narrows and as_type == "categorical"
        column = cells[name].gather(rows) if narrow_first else cells[name]
        coder, values = code_column(name, column, table.rules[name], as_type)
        coders.append(coder)
        columns.append(values[rows] if narrows and not narrow_first else values)
    return coders, columns


def to_features(coders: Sequence[Coder], columns: Sequence[Floats]) -> Features:
    """The features that the coded `columns` give."""
    features, is_categorical = [], []
    for coder, column in zip(coders, columns, strict=True):
        parts = _date_parts(column) if coder.type == "datetime" else [column]
        features += parts
        is_categorical += [coder.type == "categorical"] * len(parts)
    return Features(features, is_categorical)


def feature_values(coders: Sequence[Coder], coded: Floats) -> Floats:
    """From (rows, inputs) to (rows, features)."""
    return to_features(coders, list(coded.T)).values


def feature_owners(coders: Sequence[Coder]) -> Integers:
    """For each feature, the place of the input that it comes from."""
    widths = [len(DATE_PARTS) if coder.type == "datetime" else 1 for coder in coders]
    return np.repeat(np.arange(len(coders)), widths)


def _coder_type(column_type: ColumnType, cells: pl.Series) -> CoderType:
    if column_type in ("identifier", "text"):
        return "numeric" if cells.dtype.is_numeric() else "categorical"
    return column_type


def _date_parts(seconds: Floats) -> list[Floats]:
    """`DATE_PARTS`: seconds since 1970, month from 1, weekday from Monday as 1, and hour."""
    is_known = ~np.isnan(seconds)
    days = np.where(is_known, seconds // _DAY, 0).astype(np.int64)
    month = days.astype("datetime64[D]").astype("datetime64[M]").astype(np.int64) % 12 + 1
    weekday = (days + 3) % 7 + 1  # 1970 began on a Thursday.
    calendar = [np.where(is_known, part, np.nan) for part in (month, weekday)]
    return [seconds, *calendar, seconds % _DAY // 3600]
