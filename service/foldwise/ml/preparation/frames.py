"""Finding a model's input columns in whatever form of table a caller has, and coding them."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl

from foldwise.cells.coder import UNSEEN, Coder
from foldwise.contract.base import Notice
from foldwise.errors import InvalidInput, nearest, quoted
from foldwise.ml.compiled.layout import Floats

Cells = pl.Series | Sequence[object]


def encode_table(table: Any, coders: Sequence[Coder]) -> tuple[list[Floats], list[Notice]]:
    """Code a frame, a dict of columns or a list of dicts. Warns of unseen categories."""
    names = [coder.name for coder in coders]
    found = _from_rows(table, names) if isinstance(table, list) else _from_columns(table, names)
    columns, warnings = [], []
    for coder, cells in zip(coders, found, strict=True):
        column = coder.encode(cells) if isinstance(cells, pl.Series) else coder.encode_values(cells)
        columns.append(column)
        if coder.type == "categorical" and (unseen := np.flatnonzero(column == UNSEEN)).size:
            detail = (
                f"Column {quoted(coder.name)} has a category that training did not, such as "
                f"{quoted(cells[int(unseen[0])])} in row {unseen[0]}; rows affected: "
                f"{len(unseen):,}. They are predicted without what it might tell."
            )
            warnings.append(Notice(code="unseen_category", detail=detail, columns=[coder.name]))
    return columns, warnings


def _from_rows(rows: list[Any], names: Sequence[str]) -> list[Cells]:
    try:
        return [[row[name] for row in rows] for name in names]
    except KeyError:
        keys = [_keys(row, names, f"Row {index}") for index, row in enumerate(rows)]
        cells = [[row[key] for key in own] for row, own in zip(rows, keys, strict=True)]
        return list(zip(*cells, strict=True))
    except TypeError:
        raise _not_a_table(rows[0]) from None


def _from_columns(table: Any, names: Sequence[str]) -> list[Cells]:
    if isinstance(table, pl.DataFrame):
        table = table.to_dict()
    elif not hasattr(table, "keys"):
        raise _not_a_table(table)
    columns = [_cells(table[key]) for key in _keys(table, names, "The table")]
    for name, cells in zip(names, columns, strict=True):
        if len(cells) != len(columns[0]):
            raise InvalidInput(
                "ragged_columns",
                f"Column {quoted(name)} has {len(cells):,} values and {quoted(names[0])} has "
                f"{len(columns[0]):,}. Give each one per row, with null where it is missing.",
            )
    return columns


def _keys(table: Mapping[Any, Any], names: Collection[str], subject: str) -> list[Any]:
    """The key under which `table` has each name. As in an upload, padding does not count."""
    keys = {str(key).strip(): key for key in table} | {key: key for key in table}
    for name in names:
        if name not in keys:
            others = [key for key in keys if isinstance(key, str) and key not in names]
            near = nearest(name, others)
            fix = f"If {quoted(near)} is meant, rename it" if near else "Send null if it is unknown"
            raise InvalidInput(
                "missing_feature", f"{subject} lacks the feature {quoted(name)}. {fix}."
            )
    return [keys[name] for name in names]


def _cells(column: Any) -> Cells:
    if isinstance(column, pl.Series | list):
        return column
    if getattr(column, "ndim", 1) != 1:
        raise InvalidInput("duplicate_column", "Two columns have one name. Rename one of them.")
    # From pandas without importing it, and without pyarrow, which polars would need.
    if isinstance(getattr(column, "dtype", None), np.dtype) and column.dtype.kind in "biuf":
        return pl.Series(np.asarray(column))
    if not hasattr(column, "isna"):
        return list(column)
    values: list[object] = column.to_numpy(dtype=object, na_value=None, copy=True).tolist()
    is_text = column.dtype.name in ("str", "string")
    return pl.Series(values, dtype=pl.String) if is_text else values


def _not_a_table(thing: object) -> InvalidInput:
    return InvalidInput(
        "unnamed_columns",
        f"Columns match by name, and a {type(thing).__name__} has no names. Pass a pandas or "
        "polars DataFrame, a dict of columns or a list of dicts.",
    )
