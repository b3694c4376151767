"""Kernel values, in two steps: a measure of two points, and a curve over that measure.

The measure is a dot product, or a squared distance summed from differences, so that nothing
cancels. A packed point is its numbers, its codes (NaN for none), and how many codes it has. A
panel is as many packed points as there are lanes, transposed. Four points meet a panel at once.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from foldwise.ml.compiled.jit import kernel, step
from foldwise.ml.compiled.lanes.arithmetic import (
    exp,
    if_equal,
    if_greater,
    larger,
    multiply_add,
    sqrt,
)
from foldwise.ml.compiled.lanes.kind import DOUBLES, LANE_BYTES, Lanes
from foldwise.ml.compiled.lanes.memory import cell, fill, load, store
from foldwise.ml.compiled.layout import Floats, Integers

POWER, SIGMOID, GAUSSIAN, EXPONENTIAL, RATIONAL = range(5)
"""The curves. The first two are over dot products."""
BLOCK = 4
MOST_PANELS_IN_TILE = 64
LARGEST_VALUE = 1e150

Reals = NDArray[np.floating[Any]]
Curve = tuple[int, float, float, int]  # Which, gamma, coef0 and degree.
Four = tuple[int, int, int, int]


@step
def read_curve(constants: Floats) -> Curve:
    return int(constants[0]), constants[1], constants[2], int(constants[3])


@step
def bend(measure: Lanes, curve: Curve) -> Lanes:
    """From measures to kernel values."""
    which, gamma, coef0, degree = curve
    if which == GAUSSIAN:
        return exp(measure * -gamma)
    if which == EXPONENTIAL:
        return exp(sqrt(measure) * -gamma)
    if which == RATIONAL:
        return coef0 / (measure + coef0)
    base = multiply_add(measure, gamma, coef0)
    if which == SIGMOID:
        return 2.0 / (exp(if_greater(base, -30.0, base * -2.0, 60.0)) + 1.0) - 1.0
    power = base
    for _ in range(degree - 1):
        power = power * base
    return larger(if_greater(power, LARGEST_VALUE, LARGEST_VALUE, power), -LARGEST_VALUE)


@kernel
def bend_all(measures: Reals, count: int, curve: Curve, values: Reals) -> None:
    """The first `count`, rounded up to whole lanes. The arrays may be the same."""
    for at in range(0, count, LANE_BYTES // measures.itemsize):
        store(values, at, bend(load(measures, at), curve))


@step
def four_from(items: Integers, first: int, count: int) -> Four:
    """Past `count`, the last one is repeated."""
    last = count - 1
    return (
        items[first],
        items[min(first + 1, last)],
        items[min(first + 2, last)],
        items[min(first + 3, last)],
    )


@step
def _add_square(ours: float, theirs: Lanes, total: Lanes) -> Lanes:
    difference = theirs - ours
    return multiply_add(difference, difference, total)


@kernel
def measure_four(
    points: Reals, rows: Four, n_numbers: int, which: int, panels: Reals, out: Reals, stride: int
) -> None:
    """Four packed points against (panels, columns, lanes), to rows of `out` `stride` apart."""
    n_panels, n_columns, width = panels.shape
    a, b, c, d = rows[0] * n_columns, rows[1] * n_columns, rows[2] * n_columns, rows[3] * n_columns
    last = n_columns - 1
    for panel in range(n_panels):
        start = panel * n_columns * width
        to_a = to_b = to_c = to_d = fill(panels, 0.0)
        for at in range(n_numbers, last):
            theirs = load(panels, start + at * width)
            to_a = to_a + if_equal(theirs, cell(points, a + at), 1.0, 0.0)
            to_b = to_b + if_equal(theirs, cell(points, b + at), 1.0, 0.0)
            to_c = to_c + if_equal(theirs, cell(points, c + at), 1.0, 0.0)
            to_d = to_d + if_equal(theirs, cell(points, d + at), 1.0, 0.0)
        if which <= SIGMOID:
            for at in range(n_numbers):
                theirs = load(panels, start + at * width)
                to_a = multiply_add(theirs, cell(points, a + at), to_a)
                to_b = multiply_add(theirs, cell(points, b + at), to_b)
                to_c = multiply_add(theirs, cell(points, c + at), to_c)
                to_d = multiply_add(theirs, cell(points, d + at), to_d)
        else:
            if n_numbers < last:  # Each code that is not matched adds 1.
                theirs = load(panels, start + last * width)
                to_a = multiply_add(to_a, -2.0, theirs + cell(points, a + last))
                to_b = multiply_add(to_b, -2.0, theirs + cell(points, b + last))
                to_c = multiply_add(to_c, -2.0, theirs + cell(points, c + last))
                to_d = multiply_add(to_d, -2.0, theirs + cell(points, d + last))
            for at in range(n_numbers):
                theirs = load(panels, start + at * width)
                to_a = _add_square(cell(points, a + at), theirs, to_a)
                to_b = _add_square(cell(points, b + at), theirs, to_b)
                to_c = _add_square(cell(points, c + at), theirs, to_c)
                to_d = _add_square(cell(points, d + at), theirs, to_d)
        store(out, panel * width, to_a)
        store(out, panel * width + stride, to_b)
        store(out, panel * width + 2 * stride, to_c)
        store(out, panel * width + 3 * stride, to_d)


@kernel
def pack(numbers: Floats, hot: NDArray[np.int32], points: Reals) -> None:
    """Fill `points`, (rows, numbers + codes + 1)."""
    n_numbers = numbers.shape[1]
    for row in range(len(numbers)):
        for at in range(n_numbers):
            points[row, at] = numbers[row, at]
        n_codes = 0
        for at in range(hot.shape[1]):
            points[row, n_numbers + at] = hot[row, at] if hot[row, at] >= 0 else np.nan
            n_codes += hot[row, at] >= 0
        points[row, -1] = n_codes


@kernel
def lay_panels(points: Reals, rows: Integers, panels: Reals) -> None:
    """Fill as many of (panels, columns, lanes) as `rows` need. Spare lanes repeat the last."""
    width = panels.shape[2]
    for panel in range((len(rows) + width - 1) // width):
        for lane in range(width):
            row = rows[min(panel * width + lane, len(rows) - 1)]
            for at in range(points.shape[1]):
                panels[panel, at, lane] = points[row, at]


@step
def panels_in_tile(panels: Reals) -> int:
    """How many stay in the processor's cache while many points pass over them."""
    return max(1, min(MOST_PANELS_IN_TILE, 2048 // panels.shape[1]))


@step
def four_after(first: int, count: int) -> Four:
    last = count - 1
    return first, min(first + 1, last), min(first + 2, last), min(first + 3, last)


@kernel
def fill_matrix(points: Floats, n_numbers: int, curve: Curve, panels: Floats, out: Floats) -> None:
    """`out` is flat: (points rounded up to a block, panels * lanes)."""
    tile, stride = panels_in_tile(panels), len(panels) * DOUBLES
    for panel in range(0, len(panels), tile):
        some = panels[panel : panel + tile]
        for first in range(0, len(points), BLOCK):
            rows, into = four_after(first, len(points)), out[first * stride + panel * DOUBLES :]
            measure_four(points, rows, n_numbers, curve[0], some, into, stride)
            for start in range(0, BLOCK * stride, stride):
                bend_all(into[start:], len(some) * DOUBLES, curve, into[start:])
