"""The cells that come back beside each prediction."""

import polars as pl

from foldwise.cells.rule import CellRule


def as_written(cells: pl.Series, rule: CellRule) -> pl.Series:
    """A stored column, with the leading zeros of short codes that were read as numbers."""
    if rule.width and cells.dtype.is_integer():
        return cells.cast(pl.String).str.zfill(rule.width)
    return cells
