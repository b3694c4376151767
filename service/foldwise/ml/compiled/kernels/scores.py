"""From support vectors or weights to machines' decision values, and on to classes' scores.

Scores come in filled with a number above any decision value.
"""

import numpy as np
from numpy.typing import NDArray

from foldwise.ml.compiled.jit import kernel, step
from foldwise.ml.compiled.kernels.state import REST
from foldwise.ml.compiled.kernels.values import (
    BLOCK,
    bend_all,
    four_after,
    measure_four,
    read_curve,
)
from foldwise.ml.compiled.lanes.across import total
from foldwise.ml.compiled.lanes.arithmetic import multiply_add
from foldwise.ml.compiled.lanes.kind import DOUBLES
from foldwise.ml.compiled.lanes.memory import fill, load
from foldwise.ml.compiled.layout import Floats, Integers


@step
def _dot(values: Floats, coefficients: Floats, start: int, stop: int) -> float:
    sums = fill(values, 0.0)
    for at in range(start, stop, DOUBLES):
        sums = multiply_add(load(values, at), load(coefficients, at), sums)
    return total(sums)


@step
def _score(first: int, second: int, decision: float, scores: Floats) -> None:
    """A class's score is the smallest decision value of its machines."""
    scores[first] = min(scores[first], decision)
    if second != REST:
        scores[second] = min(scores[second], -decision)


@step
def _decide(
    values: Floats, coefficients: Floats, starts: Integers, first: int, second: int
) -> float:
    if second == REST:
        return _dot(values, coefficients[first], 0, starts[-1])
    ours = _dot(values, coefficients[second], starts[first], starts[first + 1])
    return ours + _dot(values, coefficients[first], starts[second], starts[second + 1])


@kernel
def score_by_support(
    points: Floats,
    n_numbers: int,
    panels: Floats,
    starts: Integers,
    curves: Floats,
    coefficients: Floats,
    machines: Integers,
    biases: Floats,
    room: Floats,
    scores: Floats,
) -> None:
    """Lower (candidates, classes, points), for candidates whose curves are over one measure.

    Each class's support vectors start a panel. `coefficients` is (candidates, classes, support),
    `biases` is (candidates, machines), and `room` is flat: (a block + 1, support).
    """
    n_support = starts[-1]
    values = room[BLOCK * n_support :]
    for first in range(0, len(points), BLOCK):
        rows = four_after(first, len(points))
        measure_four(points, rows, n_numbers, int(curves[0, 0]), panels, room, n_support)
        for row in range(first, rows[-1] + 1):
            for at in range(len(curves)):
                curve = read_curve(curves[at])
                if at == 0 or curve != read_curve(curves[at - 1]):
                    bend_all(room[(row - first) * n_support :], n_support, curve, values)
                for machine in range(len(machines)):
                    ours, theirs = machines[machine, 0], machines[machine, 1]
                    decision = _decide(values, coefficients[at], starts, ours, theirs)
                    _score(ours, theirs, decision + biases[at, machine], scores[at, :, row])


@kernel
def score_by_weights(
    numbers: Floats,
    hot: NDArray[np.int32],
    weights: Floats,
    machines: Integers,
    biases: Floats,
    scores: Floats,
) -> None:
    """Lower (classes, points), from weights of (machines, dimensions)."""
    n_numbers = numbers.shape[1]
    for row in range(len(numbers)):
        for machine in range(len(machines)):
            decision = biases[machine]
            for at in range(n_numbers):
                decision += weights[machine, at] * numbers[row, at]
            for place in hot[row]:
                decision += weights[machine, n_numbers + place] if place >= 0 else 0.0
            _score(machines[machine, 0], machines[machine, 1], decision, scores[:, row])
