"""LightGBM's text model as arrays, which predict much sooner and without LightGBM."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from foldwise.ml.compiled.boosting.leaves import BLOCK, SPLIT, add_leaves
from foldwise.ml.compiled.layout import Floats, Integers, Records

# The bits of a split's `decision_type`.
_IS_CATEGORICAL, _MISSING_GOES_LEFT, _SAW_MISSING = 1, 2, 8


@dataclass(frozen=True)
class Ensemble:
    """Trees, round by round, and within a round by class."""

    roots: Integers
    splits: Records
    words: NDArray[np.uint32]
    leaves: Floats
    gains: Floats  # What the splits on each feature gained.

    def add_scores(self, recoded: Floats, scores: Floats, trees: slice = slice(None)) -> None:
        """Add the leaves of some whole rounds to `scores`, which is (scored classes, rows)."""
        space = np.empty((6, min(len(recoded), BLOCK)), np.uint32)
        add_leaves(self.roots[trees], self.splits, self.words, self.leaves, recoded, space, scores)


def read_ensemble(text: str, n_features: int) -> Ensemble:
    fields = _Fields(text)
    n_leaves = fields.integers("num_leaves")
    first_leaf = np.cumsum(n_leaves) - n_leaves
    first_split = first_leaf - np.arange(len(n_leaves))
    tree = np.repeat(np.arange(len(n_leaves)), n_leaves - 1)
    first_leaf += len(tree)
    left, right = (
        np.where(child < 0, first_leaf[tree] + ~child, first_split[tree] + child)
        for child in (fields.integers(name) for name in ("left_child", "right_child"))
    )
    kind, threshold = fields.integers("decision_type"), fields.floats("threshold")
    is_set = kind & _IS_CATEGORICAL > 0
    missing_goes_left = np.where(kind & _SAW_MISSING, kind & _MISSING_GOES_LEFT, threshold >= 0)

    splits = np.zeros(len(tree), SPLIT)
    splits["feature"] = fields.integers("split_feature")
    splits["threshold"] = threshold
    splits["low"], splits["high"] = np.where(is_set, [right, left], [left, right])
    splits["missing_is_high"] = missing_goes_left == 0
    words, splits["first_word"][is_set], splits["n_bits"][is_set] = _read_sets(fields)
    gains = np.bincount(splits["feature"], fields.floats("split_gain"), n_features)
    return Ensemble(
        roots=np.where(n_leaves > 1, first_split, first_leaf),
        splits=splits,
        words=words,
        leaves=fields.floats("leaf_value"),
        gains=gains.astype(np.float64),
    )


def _read_sets(fields: _Fields) -> tuple[NDArray[np.uint32], Integers, Integers]:
    """The sets of categories in the order of their splits: all words, first words, and bits."""
    sizes = np.diff(fields.integers("cat_boundaries"))
    sizes = sizes[sizes > 0]  # Each tree's boundaries start again from 0.
    ends = np.cumsum(sizes)
    words = np.insert(fields.integers("cat_threshold").astype(np.uint32), ends, 0)
    return words, ends - sizes + np.arange(len(sizes)), sizes * 32


class _Fields:
    """The `name=numbers` lines of a text model."""

    def __init__(self, text: str) -> None:
        self._lines: defaultdict[str, list[str]] = defaultdict(list)
        for line in text.split("\n"):
            name, _, numbers = line.partition("=")
            if numbers:
                self._lines[name].append(numbers)

    def integers(self, name: str) -> Integers:
        """One field of every tree, end to end."""
        return np.fromstring(" ".join(self._lines[name]), np.int64, sep=" ")

    def floats(self, name: str) -> Floats:
        return np.fromstring(" ".join(self._lines[name]), np.float64, sep=" ")
