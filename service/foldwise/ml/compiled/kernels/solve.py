"""Solving an SVM's machines, each for several candidates.

A round shrinks the problem to a working set whose kernel matrix fits the processor's cache,
optimises that, and then updates all slopes in one pass. Most steps so cost the same at any size.
"""

import numpy as np
from numpy.typing import NDArray

from foldwise.ml.compiled.jit import kernel, pasted, step
from foldwise.ml.compiled.kernels.choose import choose_working_set, extreme_slopes, is_free
from foldwise.ml.compiled.kernels.slopes import empty_cache, update_slopes
from foldwise.ml.compiled.kernels.smo import optimise
from foldwise.ml.compiled.kernels.state import (
    BIAS,
    GAP,
    OBJECTIVE,
    REST,
    SQUARED_NORM,
    TOLERANCE,
    Cache,
    Dual,
    Points,
    Working,
)
from foldwise.ml.compiled.kernels.values import POWER, Curve, lay_panels, read_curve
from foldwise.ml.compiled.layout import Floats, Integers

NO_LIMIT = 1e25
"""The C of a hard margin. Slopes still fit in float32."""
THINNEST = 1e-9
"""A squared margin below this share of the kernel's values is lost in their rounding."""
ROUND_GAIN = 0.2
"""A round ends when the working set's gap is this share of the whole's."""
STEP_OVERHEAD = 200
"""A step costs as much as looking at this many members, besides those of the working set."""


@step
def _enlist(points: Points, first: int, second: int, dual: Dual) -> int:
    n_members = 0
    for label in range(len(points.starts) - 1):
        if label in (first, second) or second == REST:
            for point in range(points.starts[label], points.starts[label + 1]):
                dual.members[n_members] = point
                dual.signs[n_members] = 1.0 if label == first else -1.0
                n_members += 1
    return n_members


@kernel
def _sums(dual: Dual, n_members: int) -> tuple[float, float]:
    """Of the alphas, and b·K·b, the squared norm of the weights."""
    alphas = squared_norm = 0.0
    for member in range(n_members):
        alphas += abs(dual.coefficients[member])
        squared_norm += dual.coefficients[member] * (dual.signs[member] - dual.slopes[member])
    return alphas, squared_norm


@kernel
def _stretch(dual: Dual, n_members: int, factor: float) -> None:
    """Multiply the coefficients, which keeps their sum at 0."""
    for member in range(n_members):
        sign, limit = dual.signs[member], dual.limits[member]
        alpha = abs(dual.coefficients[member]) * factor if factor else 0.0
        dual.coefficients[member] = sign * (alpha if alpha < limit * (1 - 1e-12) else limit)
        dual.slopes[member] = sign - (factor * (sign - dual.slopes[member]) if factor else 0.0)


@step
def _warm_factor(dual: Dual, n_members: int, ratio: float) -> float:
    """When C grows by `ratio`, the last answer either grows with it or stays as it is."""
    n_free = n_support = 0
    for member in range(n_members):
        n_free += is_free(dual, member)
        n_support += dual.coefficients[member] != 0
    return ratio if 2 * n_free < n_support else 1.0


@step
def _widen_hard_margin(points: Points, dual: Dual, n_members: int, curve: Curve) -> bool:
    """Stretch to the best multiple, unless the classes' convex hulls are found to touch.

    The alphas pick a point in each hull. Stretching makes the steps close in on the nearest two,
    where without it the alphas of classes that overlap would only creep towards infinity.
    """
    alphas, squared_norm = _sums(dual, n_members)
    size = alphas
    if curve[0] == POWER:
        size = 0.0
        for member in range(n_members):
            own = curve[1] * points.own_measure[dual.members[member]] + abs(curve[2])
            size += abs(dual.coefficients[member]) * own ** curve[3]
    if squared_norm <= THINNEST * size * alphas:
        return False
    _stretch(dual, n_members, alphas / squared_norm)
    return True


@pasted
def _converge(
    points: Points,
    dual: Dual,
    curve: Curve,
    cache: Cache,
    n: int,
    work: Working,
    is_hard: bool,
    patience: float,
) -> None:
    """Work is counted rather than timed, so that the same request gives the same answer."""
    work_left = patience * (1e9 + 100.0 * n * n)
    size = 0
    for member in range(n):
        work.is_chosen[member] = False
    while work_left > 0:
        highest, lowest = extreme_slopes(dual, n)
        if not highest - lowest >= TOLERANCE:
            return
        size = choose_working_set(dual, n, work, size)
        wanted_gap = max(ROUND_GAIN * (highest - lowest), 0.5 * TOLERANCE)
        n_steps = optimise(points, dual, curve, cache, n, work, size, wanted_gap)
        n_moved = update_slopes(points, dual, curve, cache, n, work, size)
        work_left -= n_steps * (size + STEP_OVERHEAD) + (n_moved + 8) * (n + size)
        if n_moved == 0 or (is_hard and not _widen_hard_margin(points, dual, n, curve)):
            return


@step
def _report(dual: Dual, n_members: int, report: Floats) -> None:
    highest, lowest = extreme_slopes(dual, n_members)
    n_free, slopes = 0, 0.0
    for member in range(n_members):
        if is_free(dual, member):
            n_free, slopes = n_free + 1, slopes + dual.slopes[member]
    alphas, squared_norm = _sums(dual, n_members)
    report[BIAS] = slopes / n_free if n_free else (highest + lowest) / 2
    report[OBJECTIVE], report[SQUARED_NORM] = alphas - squared_norm / 2, squared_norm
    report[GAP] = highest - lowest


@kernel
def solve_machines(
    points: Points,
    machines: Integers,
    curves: Floats,
    costs: Floats,
    follows: NDArray[np.bool_],
    patience: float,
    dual: Dual,
    cache: Cache,
    work: Working,
    coefficients: Floats,
    reports: Floats,
) -> None:
    """Fill (candidates, classes, points) and (machines, candidates, 4).

    A candidate is a curve and a C. One that `follows` has the curve of the one before it and no
    smaller a C, and starts from its answer. A point's coefficient is filed under the class that
    it is set against, or for one against the rest, under that one.
    """
    for machine in range(len(machines)):
        first, second = machines[machine, 0], machines[machine, 1]
        n = _enlist(points, first, second, dual)
        if machine == 0 or second != REST:
            lay_panels(points.packed, dual.members[:n], dual.panels)
            empty_cache(cache, n)
        for at, cost in enumerate(costs):
            factor = _warm_factor(dual, n, cost / costs[at - 1]) if follows[at] else 0.0
            for member in range(n):
                dual.limits[member] = cost * points.weights[dual.members[member]]
            _stretch(dual, n, factor)
            curve, is_hard = read_curve(curves[at]), cost >= NO_LIMIT
            _converge(points, dual, curve, cache, n, work, is_hard, patience)
            _report(dual, n, reports[machine, at])
            for member in range(n):
                against = second if dual.signs[member] > 0 and second != REST else first
                coefficients[at, against, dual.members[member]] = dual.coefficients[member]
