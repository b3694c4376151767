"""The column of classes: which rows have one, which it is, and which class is the positive one."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from foldwise.cells.coder import UNSEEN, Coder, code_column
from foldwise.cells.rule import CellRule
from foldwise.contract.base import Label
from foldwise.errors import InvalidInput, quoted, suggestion
from foldwise.ml.compiled.layout import Integers

_FALSE_AND_TRUE = [
    ("0", "1"),
    ("-1", "1"),
    ("no", "yes"),
    ("n", "y"),
    ("false", "true"),
    ("f", "t"),
    ("negative", "positive"),
    ("neg", "pos"),
]


@dataclass(frozen=True)
class Target:
    """The labelled rows of a table."""

    coder: Coder
    rows: Integers  # Of the dataset.
    labels: Integers  # For each of those, its place in `classes`.

    @cached_property
    def classes(self) -> list[Label]:
        return self.coder.labels()

    @cached_property
    def counts(self) -> Integers:
        return np.bincount(self.labels, minlength=len(self.classes))

    def find(self, label: Label | float) -> int:
        """The place of a label that a request names, by value or by spelling."""
        place = self.coder.encode_values([label])[0]
        if not place >= 0:
            raise InvalidInput(
                "unknown_label",
                f"{quoted(label)} is not a class of {quoted(self.coder.name)}. "
                + suggestion(str(label), map(str, self.classes)),
            )
        return int(place)

    def true_side(self) -> int | None:
        """The place of `yes` in a pair such as no/yes, if the classes are such a pair."""
        words = [str(label).casefold() for label in self.classes]
        pairs = (pair for pair in _FALSE_AND_TRUE if sorted(pair) == sorted(words))
        return next((words.index(true) for _, true in pairs), None)

    def in_test_set(self, cells: pl.Series) -> Target:
        """The same classes in another dataset's target column."""
        codes = self.coder.encode(cells)
        if (strange := np.flatnonzero(codes == UNSEEN)).size:
            label = cells[int(strange[0])]
            raise InvalidInput(
                "unknown_label",
                f"{len(strange):,} rows of the test set have a class that no training row has, "
                f"such as {quoted(label)} in row {strange[0]}. Respell or remove them. "
                + suggestion(str(label), map(str, self.classes)),
            )
        return _labelled(self.coder, codes)


def read_target(name: str, cells: pl.Series, rule: CellRule) -> Target:
    """A stored column as classes."""
    return _labelled(*code_column(name, cells, rule, "categorical"))


def _labelled(coder: Coder, codes: np.ndarray) -> Target:
    rows = np.flatnonzero(~np.isnan(codes))
    return Target(coder, rows, codes[rows].astype(np.int64))
