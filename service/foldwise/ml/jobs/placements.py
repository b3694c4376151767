"""What a cluster or project job says of each row, in the form in which it is stored."""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl
from numpy.typing import NDArray

from foldwise.ml.compiled.layout import Integers

NO_LABEL = -1
_ROW_GROUP = 65_536


@dataclass(frozen=True)
class Placements:
    """In the dataset's order."""

    values: NDArray[Any]  # (rows, 1) of clusters, or (rows, components).
    labels: Integers  # Places among the classes, or NO_LABEL.
    cells: Sequence[pl.Series]  # The id column if there is one, then the kept ones.

    def to_parquet(self) -> bytes:
        columns = [pl.Series("label", self.labels)]
        columns += [pl.Series(f"value{at}", values) for at, values in enumerate(self.values.T)]
        columns += [cells.alias(f"cell{at}") for at, cells in enumerate(self.cells)]
        file = io.BytesIO()
        pl.DataFrame(columns).write_parquet(file, compression="lz4", row_group_size=_ROW_GROUP)
        return file.getvalue()

    @classmethod
    def from_parquet(cls, data: bytes, start: int = 0, length: int | None = None) -> Placements:
        """All rows, or a range of them."""
        frame = pl.scan_parquet(data).slice(start, length).collect()
        values, cells = frame.select(r"^value\d+$"), frame.select(r"^cell\d+$")
        return cls(values.to_numpy(), frame["label"].to_numpy(), cells.get_columns())
