"""Description length: the bits that state some rules, and then correct their mistakes."""

import functools
import math
from collections.abc import Sequence

import numpy as np

from foldwise.ml.compiled.layout import MISSING_LEVEL
from foldwise.ml.preparation.features import Sample

REDUNDANCY = 0.5
"""Many conditions say nearly the same, so a rule is charged only this share of its bits."""


def count_conditions(train: Sample) -> int:
    """About how many conditions a rule can choose from: two for each training value."""
    n_values = 0
    for ranks in train.features.ranked.ranks:
        n_values += int(np.count_nonzero(np.bincount(ranks.take(train.rows))[MISSING_LEVEL + 1 :]))
    return 2 * n_values


@functools.lru_cache(1024)
def rule_bits(length: int, n_conditions: int) -> float:
    """To say how many conditions a rule has, and which they are."""
    which = partition_bits([length, max(n_conditions - length, 0)])
    return REDUNDANCY * (math.log2(length + 1) + which)


def exception_bits(n_right: int, n_wrong: int, uncovered: Sequence[int], n_errors: int) -> float:
    """To put right the covered rows, and the uncovered ones, which are counted by class.

    It is the mean of two codes. Coding the two groups apart rewards a rule even if it is wrong
    half of the time. Coding all errors alike gives nothing for the first rules of balanced classes.
    Counts that are all k times as large give k times the bits.
    """
    n_rows, n_classes = n_right + n_wrong + sum(uncovered), len(uncovered)
    apart = _error_bits(n_wrong, n_right + n_wrong, n_classes) + partition_bits(uncovered)
    return (apart + _error_bits(n_errors, n_rows, n_classes)) / 2


def _error_bits(n_errors: int, n_rows: int, n_classes: int) -> float:
    # Being wrong more often than chance must not count as knowing something.
    n_others = max(n_classes - 1, 1)
    errors = min(n_errors, n_rows * n_others / (n_others + 1))
    return partition_bits([errors, n_rows - errors]) + errors * math.log2(n_others)


def partition_bits(sizes: Sequence[float]) -> float:
    """To say which of some groups each thing is in, given the groups' sizes."""
    return _x_log_x(sum(sizes)) - sum(map(_x_log_x, sizes))


@functools.lru_cache(4096)
def _x_log_x(size: float) -> float:
    return size * math.log2(size) if size else 0.0
