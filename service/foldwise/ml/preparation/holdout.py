"""Setting some of a learner's training rows aside, to prune on."""

import numpy as np
from numpy.typing import NDArray

from foldwise.ml.compiled.layout import Floats, Integers
from foldwise.ml.preparation.features import Sample

EVERY = 5


def set_aside(train: Sample, seed: int) -> tuple[Sample, Sample]:
    """The rows to grow on, of which there are always some, and those to prune on."""
    is_aside = choose_aside(train, seed)
    return train.subset(~is_aside), train.subset(is_aside)


def choose_aside(train: Sample, seed: int) -> NDArray[np.bool_]:
    """The latest fifth, or with no times a random fifth of each class. Groups stay whole."""
    times, groups = starting_times(train), train.groups
    if times is not None:
        return np.asarray(times > time_before_last(times, EVERY))
    if groups is None:
        return _fifth_of_each_class(train.labels, seed)
    first_rows, sizes = np.unique(groups, return_index=True, return_counts=True)[1:]
    is_aside = _fifth_of_each_class(train.labels[first_rows], seed)
    if not is_aside.any() and len(sizes) < len(groups):  # No class has five groups.
        is_aside = _fifth_of_each_class(np.zeros_like(sizes), seed)
    # A group that holds most of the rows is better grown on.
    return np.asarray((is_aside & (2 * sizes <= len(groups)))[groups])


def starting_times(train: Sample) -> Floats | None:
    """Each row's time, or the earliest in its group, so that a cut in time parts no group."""
    times = train.times
    if times is None or (groups := train.groups) is None:
        return times
    earliest = np.full(groups.max() + 1, np.inf)
    np.minimum.at(earliest, groups, times)
    return earliest[groups]


def time_before_last(times: Floats, n_parts: int) -> float:
    """One of the `times`, with about the last of `n_parts` after it."""
    place = len(times) - len(times) // n_parts - 1
    cut = np.partition(times, place)[place]
    earlier = times[times < cut]
    # Where the last part shares its time with more rows, they go with it if that leaves half.
    goes_earlier = place < len(times) - 1 and cut == times.max() and 2 * len(earlier) >= len(times)
    return float(earlier.max() if goes_earlier else cut)


def _fifth_of_each_class(labels: Integers, seed: int) -> NDArray[np.bool_]:
    """Rounded down."""
    order = np.lexsort((np.random.default_rng(seed).random(len(labels)), labels))
    counts = np.bincount(labels)
    place_in_class = np.arange(len(order)) - (np.cumsum(counts) - counts)[labels[order]]
    is_aside = np.empty(len(order), np.bool_)
    is_aside[order] = place_in_class % EVERY == EVERY - 1
    return is_aside
