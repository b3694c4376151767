"""Sketching points, and sorting them into a tree whose boxes are small."""

import numpy as np
from numpy.typing import NDArray

from foldwise.ml.compiled.jit import kernel, step
from foldwise.ml.compiled.lanes.across import largest, smallest
from foldwise.ml.compiled.lanes.memory import LANES, load_row
from foldwise.ml.compiled.layout import Floats, Integers
from foldwise.ml.compiled.neighbours.layout import (
    FURTHEST,
    Metric,
    Places,
    Points,
    Singles,
    is_manhattan,
)

SAMPLED = 24
"""Rows of a node from which its split is chosen."""


@kernel
def draw_sketches(points: Points, centre: Floats, weights: Floats, unrounded: Floats) -> None:
    """Fill `points.sketch`. Its numbers go to `unrounded` instead, if that has rows."""
    numbers, hot, sketch = points
    for row in range(len(sketch)):
        for at in range(len(centre)):
            number = (numbers[row, at] - centre[at]) * weights[at]
            number = min(max(number, -FURTHEST), FURTHEST)
            if len(unrounded):
                unrounded[row, at] = number
            else:
                sketch[row, at] = number
        for at in range(hot.shape[1]):
            sketch[row, np.uint64(len(centre) + at)] = 2 * hot[row, at]


@kernel
def list_first_copies(
    bits: NDArray[np.uint64], hot: Places, most: int, table: Places, kept: Places
) -> int:
    """List in `kept` the first `most` copies of each point, and count the list.

    bits: the numbers; table: (a power of two above the rows, 2) zeros, for a row and its copies.
    """
    n_kept = 0
    for row in range(len(bits)):
        slot = _hash(bits, hot, row) & (len(table) - 1)
        while table[slot, 1] and not _are_equal(bits, hot, row, table[slot, 0]):
            slot = (slot + 1) & (len(table) - 1)
        table[slot, 0], table[slot, 1] = row, table[slot, 1] + 1
        kept[n_kept] = row
        n_kept += table[slot, 1] <= most
    return n_kept


@step
def _hash(bits: NDArray[np.uint64], hot: Places, row: int) -> int:
    mixed, odd, half = np.uint64(0), np.uint64(0x9E3779B97F4A7C15), np.uint64(32)
    for at in range(bits.shape[1]):
        mixed = (mixed ^ bits[row, at] ^ (bits[row, at] >> half)) * odd
    for at in range(hot.shape[1]):
        mixed = (mixed ^ np.uint64(hot[row, at])) * odd
    return int(np.int64(((mixed ^ (mixed >> half)) * odd) >> half))


@step
def _are_equal(bits: NDArray[np.uint64], hot: Places, row: int, other: int) -> bool:
    differences = 0
    for at in range(bits.shape[1]):
        differences += bits[row, at] != bits[other, at]
    for at in range(hot.shape[1]):
        differences += hot[row, at] != hot[other, at]
    return differences == 0


@kernel
def sort_into_leaves(
    sketch: Singles, metric: Metric, places: Places, keys: Integers, sums: Singles, ends: Integers
) -> None:
    """Reorder `places` by splitting them again and again, always between two nodes of the tree.

    keys: room for each place; sums: for each dimension; ends: for LANES splits at each level.
    """
    start, depth, ends[0] = 0, 0, len(places)
    while depth >= 0:
        stop = ends[depth]
        if stop - start <= LANES:
            start, depth = stop, depth - 1
        else:
            own = places[start:stop]
            dimension = _widest(sketch, metric, own, sums)
            depth += 1
            ends[depth] = start + _split(sketch, dimension, own, keys)


@step
def _widest(sketch: Singles, metric: Metric, places: Places, sums: Singles) -> int:
    """The dimension that adds most to the distances between some pairs of the rows."""
    n_numbers, half = len(metric.weights), len(places) // 2
    sums[:] = 0
    for first in range(0, half, max(half // SAMPLED, 1)):
        one, other = sketch[places[first]], sketch[places[first + half]]
        for at in range(n_numbers):
            gap = abs(one[at] - other[at])
            sums[at] += gap if is_manhattan(metric) else gap * gap
        for at in range(n_numbers, len(sums)):
            sums[at] += metric.mismatch[at - n_numbers] * (one[at] != other[at])
    widest = 0
    for at in range(len(sums)):
        widest = at if sums[at] > sums[widest] else widest
    return widest


@step
def _split(sketch: Singles, dimension: int, places: Places, keys: Integers) -> int:
    """Put the lower rows first, and count them: whole nodes, cut as near the mean as can be."""
    bits, total = sketch.view(np.int32), 0.0
    for at, place in enumerate(places):
        total += sketch[np.uint32(place), dimension]
        keys[at] = _in_order(bits[np.uint32(place), dimension]) << 32 | place
    mean = _in_order(np.float32(total / len(places)).view(np.int32)) << 32
    n_below, node = _partition(keys, 0, len(places), mean), LANES
    while node * LANES < len(places):
        node *= LANES
    cut = min(max((n_below + node // 2) // node, 1), (len(places) - 1) // node) * node
    start, stop = (0, n_below) if cut < n_below else (n_below, len(places))
    while start < cut < stop:
        pivot = keys[start + (stop * 40503 + start * 9973) % (stop - start)]
        middle = _partition(keys, start, stop, pivot)
        if middle == start:
            middle = _partition(keys, start, stop, pivot + 1)
        start, stop = (start, middle) if cut < middle else (middle, stop)
    for at in range(len(places)):
        places[at] = keys[at] & 0xFFFFFFFF
    return cut


@step
def _in_order(bits: np.int32) -> int:
    """From a float's bits to an integer that sorts as the float does."""
    return int(np.int64(bits) ^ ((np.int64(bits) >> 31) & 0x7FFFFFFF))


@step
def _partition(keys: Integers, start: int, stop: int, pivot: int) -> int:
    """Move the keys below `pivot` to the front, without a branch. Returns where they end."""
    for at in range(start, stop):
        key = keys[np.uint64(at)]
        keys[np.uint64(at)] = keys[np.uint64(start)]
        keys[np.uint64(start)] = key
        start += key < pivot
    return start


@kernel
def fill_leaves(sketch: Singles, places: Places, leaves: Singles) -> None:
    """Spare lanes repeat the last point, so that they leave its box as it is."""
    for leaf in range(len(leaves)):
        for lane in range(LANES):
            point = sketch[places[min(leaf * LANES + lane, len(places) - 1)]]
            for at in range(len(point)):
                leaves[leaf, at, lane] = point[at]


@kernel
def enclose(child_low: Singles, child_high: Singles, low: Singles, high: Singles) -> None:
    """Fill the boxes of one level from the level below. Spare lanes repeat the last child."""
    for node in range(len(low)):
        for lane in range(LANES):
            child = min(node * LANES + lane, len(child_low) - 1)
            for at in range(low.shape[1]):
                low[node, at, lane] = smallest(load_row(child_low, child, at))
                high[node, at, lane] = largest(load_row(child_high, child, at))
