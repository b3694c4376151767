"""Student's t for whole degrees of freedom. Every job needs it, and scipy is slow to import."""

import functools
import math

MOST_FREEDOM = 1000
"""More would move the quantile by a thousandth, and cost a longer series."""

SMALLEST_TAIL = 1e-12
"""Below this, the series' rounding errors show."""


def two_sided_tail(t: float, freedom: int) -> float:
    """The chance of a value further from 0 than `t`, by its finite series in the angle."""
    freedom = min(freedom, MOST_FREEDOM)
    angle, is_odd = math.atan(abs(t) / math.sqrt(freedom)), freedom % 2
    cosine = math.cos(angle)
    term, series = math.sin(angle) * cosine**is_odd, 0.0
    for power in range(is_odd + 2, freedom + 1, 2):
        series += term
        term *= cosine**2 * (power - 1) / power
    inside = (angle + series) * 2 / math.pi if is_odd else series
    return max(1 - inside, SMALLEST_TAIL)


@functools.cache
def critical_value(freedom: int) -> float:
    """The `t` whose two-sided tail is 5%."""
    low, high = 1.9, 13.0
    while high - low > 1e-9:
        middle = (low + high) / 2
        low, high = (middle, high) if two_sided_tail(middle, freedom) > 0.05 else (low, middle)
    return high
