"""Identical rows. With a copy on the training side, a model is scored on its memory."""

import numpy as np

from foldwise.ml.compiled.groups import hash_rows
from foldwise.ml.compiled.layout import Integers
from foldwise.ml.preparation.features import Features

LEAST_SHARE = 0.01
"""Fewer copies than this cannot move a score by a point."""

LEAST_COPIES = 5
TIMES_CHANCE = 10


def row_hashes(features: Features) -> Integers:
    """Equal for rows whose features are identical."""
    hashes = np.empty(len(features.values), np.int64)
    hash_rows(features.values, hashes)
    return hashes


def copy_groups(hashes: Integers) -> Integers:
    """Each row's group of identical rows, numbered in order of first appearance."""
    _, first, group = np.unique(hashes, return_index=True, return_inverse=True)
    is_first = np.zeros(len(hashes), np.bool_)
    is_first[first] = True
    return (np.cumsum(is_first) - 1)[first][group]


def repeats_beyond_chance(features: Features, hashes: Integers) -> bool:
    """Whether rows repeat enough to matter, and far more than independent columns would."""
    ordered = np.sort(hashes)
    sizes = np.diff(np.flatnonzero(np.r_[True, ordered[1:] != ordered[:-1], True]))
    n_rows = len(hashes)
    if n_rows - len(sizes) < max(LEAST_COPIES, LEAST_SHARE * n_rows):
        return False
    by_chance = 1.0
    for ranks in features.ranked.ranks:
        by_chance *= _collision_rate(np.bincount(ranks))
    return _collision_rate(sizes) > TIMES_CHANCE * by_chance


def _collision_rate(counts: Integers) -> float:
    """The chance that two different rows fall in the same one of some `counts`."""
    n_rows = int(counts.sum())
    return float(counts @ (counts - 1.0)) / (n_rows * (n_rows - 1))
