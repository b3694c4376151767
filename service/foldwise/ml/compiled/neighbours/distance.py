"""Exact distances, and the lower bounds that spare most of them."""

import numpy as np

from foldwise.ml.compiled.jit import step
from foldwise.ml.compiled.lanes.across import at_most
from foldwise.ml.compiled.lanes.arithmetic import (
    absolute,
    maximum,
    minimum,
    plus_gap,
    plus_squared_gap,
)
from foldwise.ml.compiled.lanes.kind import Lanes
from foldwise.ml.compiled.lanes.memory import fill_row, load_row
from foldwise.ml.compiled.neighbours.layout import (
    FURTHEST,
    Metric,
    Points,
    Singles,
    Tree,
    is_manhattan,
)

ROUNDING = 2.0**-22
"""Four times the relative error of one operation in single precision."""
MARGIN = 2.0**-12
STRIDE = 16
"""Numbers between two looks at whether a whole leaf is already too far."""
ANYWHERE = np.float32(3e38)
"""A radius that takes in every point, but not the infinity that marks a lane as done."""


@step
def exact_distance(tree: Tree, metric: Metric, queries: Points, query: int, point: int) -> float:
    """Differences are taken before they are weighed, so that equal steps make equal distances."""
    mine, theirs = queries.numbers[query], tree.numbers[np.uint64(point)]
    total = 0.0
    for at in range(len(mine)):
        gap = (mine[at] - theirs[at]) * metric.weights[at]
        total += abs(gap) if is_manhattan(metric) else gap * gap
    ones = 0
    for at in range(tree.hot.shape[1]):
        one, other = queries.hot[query, at], tree.hot[np.uint64(point), at]
        ones += (one != other) * ((one >= 0) + (other >= 0))
    return total + ones


@step
def rounding_floor(metric: Metric, sketch: Singles) -> float:
    """How far rounding two sketches can move a distance from this one, beyond MARGIN of it."""
    size = 0.0
    for at in range(len(metric.weights)):
        size += abs(sketch[at])
    error = size * ROUNDING if size < FURTHEST / 4 else np.inf
    return (error if is_manhattan(metric) else error * error / MARGIN) + 1e-30


@step
def reach(metric: Metric, distance: float, floor: float) -> np.float32:
    """If one sketch is at `distance`, any beyond the answer is of a point that is truly further."""
    n_dimensions = len(metric.weights) + len(metric.mismatch)
    stretch = 1 + MARGIN + (n_dimensions + 4) * ROUNDING
    radius = (distance * stretch + floor) * stretch + floor  # Either of the two may be off.
    unclipped = FURTHEST / 4 if is_manhattan(metric) else (FURTHEST / 4) ** 2
    return np.float32(radius) if radius < unclipped else ANYWHERE


@step
def _add_number(metric: Metric, total: Lanes, mine: np.float32, theirs: Lanes) -> Lanes:
    if is_manhattan(metric):
        return plus_gap(total, mine, theirs)
    return plus_squared_gap(total, mine, theirs)


@step
def _add_code(metric: Metric, at: int, total: Lanes, mine: np.float32, theirs: Lanes) -> Lanes:
    # A query with no place differs from a point in one dimension of 0 or 1 at most.
    cost = metric.mismatch[np.uint64(at - len(metric.weights))] if mine >= 0 else np.float32(1)
    return total + minimum(absolute(mine - theirs), cost)


@step
def _nearest_in_box(tree: Tree, node: int, at: int, mine: np.float32) -> Lanes:
    return minimum(maximum(mine, load_row(tree.low, node, at)), load_row(tree.high, node, at))


@step
def to_boxes(tree: Tree, metric: Metric, node: int, sketch: Singles) -> Lanes:
    """From a sketch to the box of each child of a node."""
    total = fill_row(0)
    for at in range(len(metric.weights)):
        total = _add_number(metric, total, sketch[at], _nearest_in_box(tree, node, at, sketch[at]))
    for at in range(len(metric.weights), len(sketch)):
        mine = sketch[np.uint64(at)]
        total = _add_code(metric, at, total, mine, _nearest_in_box(tree, node, at, mine))
    return total


@step
def add_codes(tree: Tree, metric: Metric, leaf: int, sketch: Singles, total: Lanes) -> Lanes:
    """Add what the coded features make of the distances to a leaf."""
    for at in range(len(metric.weights), len(sketch)):
        total = _add_code(metric, at, total, sketch[np.uint64(at)], load_row(tree.leaves, leaf, at))
    return total


@step
def to_leaf(tree: Tree, metric: Metric, leaf: int, sketch: Singles, radius: np.float32) -> Lanes:
    """From a sketch to each of a leaf's. Stops adding once all are beyond `radius`."""
    total, n_numbers = add_codes(tree, metric, leaf, sketch, fill_row(0)), len(metric.weights)
    for first in range(0, n_numbers, STRIDE):
        if not at_most(total, radius):
            break
        for at in range(first, min(first + STRIDE, n_numbers)):
            total = _add_number(
                metric, total, sketch[np.uint64(at)], load_row(tree.leaves, leaf, at)
            )
    return total


@step
def pair_to_leaf(
    tree: Tree, metric: Metric, leaf: int, one: Singles, other: Singles
) -> tuple[Lanes, Lanes]:
    """From two sketches, which share the reading of the leaf and keep the processor busy."""
    first = second = fill_row(0)
    for at in range(len(metric.weights)):
        theirs = load_row(tree.leaves, leaf, at)
        first = _add_number(metric, first, one[at], theirs)
        second = _add_number(metric, second, other[at], theirs)
    return add_codes(tree, metric, leaf, one, first), add_codes(tree, metric, leaf, other, second)
