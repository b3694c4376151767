"""Putting levels in the order of their keys, and of their own numbers on a tie."""

import numpy as np
from numpy.typing import NDArray

from foldwise.ml.compiled.counting.layout import Tally
from foldwise.ml.compiled.jit import step


@step
def sort_levels(levels: NDArray[np.uint32], keys: NDArray[np.float64], length: int) -> None:
    """Shell sort of the first `length` levels by their keys, then by level."""
    gap = length
    while gap > 1:
        gap = gap // 3 + 1 if gap > 12 else 1
        for end in range(gap, length):
            level, key, at = levels[end], keys[end], end
            while at >= gap and (keys[at - gap], levels[at - gap]) > (key, level):
                levels[at], keys[at] = levels[at - gap], keys[at - gap]
                at -= gap
            levels[at], keys[at] = level, key


@step
def sort_by_buckets(length: int, highest: float, tally: Tally) -> None:
    """Sort `tally.unsorted`, which rises, by keys from 0 to `highest`, into `tally.levels`.

    Ratios of small counts take few values, so most buckets need no comparison at all.
    """
    ends, scale = tally.bucket_ends, length / highest if highest > 0 else 0.0
    for bucket in range(length + 1):
        ends[bucket] = 0
    for index in range(length):
        ends[_bucket(tally.unsorted_keys[index], scale, length)] += 1
    first = 0
    for bucket in range(length + 1):
        ends[bucket], first = first, first + ends[bucket]
    for index in range(length):
        key = tally.unsorted_keys[index]
        own = _bucket(key, scale, length)
        place = ends[own]
        tally.levels[place], tally.keys[place], ends[own] = tally.unsorted[index], key, place + 1
    for index in range(1, length):
        if tally.keys[index - 1] > tally.keys[index]:
            mixed = int(_bucket(tally.keys[index], scale, length))
            start = int(ends[mixed - 1]) if mixed else 0
            sort_levels(tally.levels[start:], tally.keys[start:], ends[mixed] - start)


@step
def _bucket(key: float, scale: float, last: int) -> np.uint32:
    place = key * scale
    return np.uint32(place if place < last else last)
