"""LightGBM's text model as arrays, which predict much sooner and without LightGBM."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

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
    n_leaves = _read(text, "num_leaves", np.int64)
    first_leaf = np.cumsum(n_leaves) - n_leaves
    first_split = first_leaf - np.arange(len(n_leaves))
    tree = np.repeat(np.arange(len(n_leaves)), n_leaves - 1)
    first_leaf += len(tree)
    left, right = (
        np.where(child < 0, first_leaf[tree] + ~child, first_split[tree] + child)
        for child in (_read(text, name, np.int64) for name in ("left_child", "right_child"))
    )
    kind, threshold = _read(text, "decision_type", np.int64), _read(text, "threshold", np.float64)
    is_set = kind & _IS_CATEGORICAL > 0
    missing_goes_left = np.where(kind & _SAW_MISSING, kind & _MISSING_GOES_LEFT, threshold >= 0)

    splits = np.zeros(len(tree), SPLIT)
    splits["feature"] = _read(text, "split_feature", np.int64)
    splits["threshold"] = threshold
    splits["low"], splits["high"] = np.where(is_set, [right, left], [left, right])
    splits["missing_is_high"] = missing_goes_left == 0
    words, splits["first_word"][is_set], splits["n_bits"][is_set] = _read_sets(text)
    gains = np.bincount(splits["feature"], _read(text, "split_gain", np.float64), n_features)
    return Ensemble(
        roots=np.where(n_leaves > 1, first_split, first_leaf),
        splits=splits,
        words=words,
        leaves=_read(text, "leaf_value", np.float64),
        gains=gains.astype(np.float64),
    )


def _read_sets(text: str) -> tuple[NDArray[np.uint32], Integers, Integers]:
    """The sets of categories in the order of their splits: all words, first words, and bits."""
    sizes = np.diff(_read(text, "cat_boundaries", np.int64))
    sizes = sizes[sizes > 0]  # Each tree's boundaries start again from 0.
    ends = np.cumsum(sizes)
    words = np.insert(_read(text, "cat_threshold", np.uint32), ends, 0)
    return words, ends - sizes + np.arange(len(sizes)), sizes * 32


def _read(text: str, name: str, dtype: DTypeLike) -> NDArray[Any]:
    """One field of every tree, end to end."""
    return np.array(" ".join(re.findall(f"\n{name}=(.*)", text)).split(), dtype)
