"""The smoothed hinge loss, along a line.

A row's share is its alpha over its limit. That is its `pull` clipped to between 0 and 1.
"""

from foldwise.ml.compiled.jit import kernel, step
from foldwise.ml.compiled.layout import Floats

MOST_TRIALS = 50


@step
def _bend_at(length: float, pulls: Floats, rates: Floats, limits: Floats) -> tuple[float, float]:
    """The loss's first and second derivative, times the sharpness."""
    slope = curvature = 0.0
    for row in range(len(pulls)):
        pull, weighted = pulls[row] - length * rates[row], limits[row] * rates[row]
        share = min(max(pull, 0.0), 1.0)
        slope -= weighted * share
        curvature += weighted * rates[row] * (share == pull)
    return slope, curvature


@kernel
def best_length(
    pulls: Floats, rates: Floats, limits: Floats, slope: float, curvature: float
) -> float:
    """Of a step that lowers each pull at its rate. The penalty's derivatives at 0 are given."""
    short, long, length = 0.0, 1e30, 1.0
    wanted = 1e-3 * abs(slope + _bend_at(0.0, pulls, rates, limits)[0])
    for _ in range(MOST_TRIALS):
        first, second = _bend_at(length, pulls, rates, limits)
        first, second = first + slope + length * curvature, second + curvature
        if abs(first) <= wanted:
            break
        short, long = (length, long) if first < 0 else (short, length)
        guess = length - first / second
        length = guess if short < guess < long else min((short + long) / 2, 4 * length)
    return length
