"""The arrays of a search.

A point is held twice. Its exact form gives every distance that is reported or compared. Its sketch,
in single precision, only rules points out: its numbers, centred, weighed and perhaps rotated, and
then twice the place of each coded feature, so that different places lie at least 2 apart.
"""

from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from foldwise.ml.compiled.jit import step
from foldwise.ml.compiled.layout import Floats, Integers

Singles = NDArray[np.float32]
Places = NDArray[np.int32]


FURTHEST = 1e16
"""Sketches are clipped to this, so that their squares stay finite."""


class Points(NamedTuple):
    """Rows in both forms."""

    numbers: Floats  # (rows, numbers)
    hot: Places  # (rows, coded features), as in `Vectors`.
    sketch: Singles  # (rows, numbers + coded features)


class Metric(NamedTuple):
    """How differences add up. A Euclidean distance stays squared throughout a search."""

    manhattan: Literal[True] | None  # Two types, so that each distance has code of its own.
    weights: Floats  # What the difference of each number is multiplied by.
    mismatch: Singles  # What a difference costs in each coded feature.


@step
def is_manhattan(metric: Metric) -> bool:
    return metric.manhattan is not None


class Tree(NamedTuple):
    """Leaves of LANES points, under nodes of LANES children. The last of each level may be short.

    The children of a level's node i start at `i * LANES` in the level below.
    """

    numbers: Floats  # The exact points, in the order of the leaves,
    hot: Places
    places: Places  # and the place of each among the training rows.
    leaves: Singles  # (leaves, dimensions, LANES): their sketches.
    low: Singles  # (nodes, dimensions, LANES): the box around each child.
    high: Singles
    starts: Integers  # The first node of each level, from the leaves' parents up to the root.


class Shortlists(NamedTuple):
    """Working space for the queries that are under way, which have a slot each."""

    least: Singles  # (slots, blocks, LANES): the least distances to sketches so far, in order.
    points: Places  # (slots, room): the points that may be among the nearest,
    distances: Singles  # and the distances to their sketches.
    exact: Floats  # (room,)
    sizes: Integers  # (slots, 3): points listed, points measured, and the k-th one's place.
    limits: Singles  # (slots, 3): the rounding floor, the radius, and the k-th one's distance.
    to_leaf: Singles  # (1, slots, LANES): the distances to the leaf at hand.
    pending: Singles  # (1, levels, LANES): those to the open nodes' boxes, infinite once taken.


class Found(NamedTuple):
    """Each query's nearest training rows, by distance and then by place."""

    places: Places  # (queries, k)
    distances: Floats
