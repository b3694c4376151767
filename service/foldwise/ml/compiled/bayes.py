"""The sums behind naive Bayes."""

import numpy as np
from numpy.typing import NDArray

from foldwise.ml.compiled.jit import kernel, step
from foldwise.ml.compiled.layout import MISSING_LEVEL, Integers, Ranked

Floats = NDArray[np.float64]

FARTHEST = 1e100
"""In standard deviations. The cap keeps a sum of squares finite."""


@kernel
def count_categories(
    ranked: Ranked, features: Integers, rows: Integers, labels: Integers, counts: Floats
) -> None:
    """Count rows into `counts`: (categories of all `features` in turn, classes)."""
    first = 0
    for feature in features:
        ranks = ranked.ranks[feature]
        for index in range(len(rows)):
            level = np.int64(ranks[rows[index]])
            if level != MISSING_LEVEL:
                counts[first + level - 1, labels[index]] += 1
        first += ranked.level_start[feature + 1] - ranked.level_start[feature] - 1


@kernel
def measure_numbers(
    ranked: Ranked,
    features: Integers,
    rows: Integers,
    labels: Integers,
    occurs: NDArray[np.bool_],
    ranges: Floats,
    moments: Floats,
) -> None:
    """Fill in each feature's range, and its moments by class with that range mapped to [-1, 1].

    occurs: working space, one per level; ranges: (3, features) for the centre, the half width
    and the number of distinct values; moments: (3, features, classes), zeroed, for the count,
    the mean and the sum of squared deviations. A feature that does not vary is left at zero.
    """
    for place, feature in enumerate(features):
        ranks = ranked.ranks[feature]
        values = ranked.level_value[ranked.level_start[feature] : ranked.level_start[feature + 1]]
        low, high, n_distinct = _range_of(ranks, rows, values, occurs)
        centre, half_width = low / 2 + high / 2, high / 2 - low / 2
        if not half_width > 0:
            continue
        ranges[0, place], ranges[1, place], ranges[2, place] = centre, half_width, n_distinct
        count, mean, squares = moments[0, place], moments[1, place], moments[2, place]
        for index in range(len(rows)):
            level = ranks[rows[index]]
            if level != MISSING_LEVEL:
                count[labels[index]] += 1
                mean[labels[index]] += (values[level] - centre) / half_width
        for label in range(len(count)):
            mean[label] /= max(count[label], 1)
        for index in range(len(rows)):
            level = ranks[rows[index]]
            if level != MISSING_LEVEL:
                deviation = (values[level] - centre) / half_width - mean[labels[index]]
                squares[labels[index]] += deviation * deviation


@step
def _range_of(
    ranks: NDArray[np.uint32], rows: Integers, values: Floats, occurs: NDArray[np.bool_]
) -> tuple[float, float, int]:
    for level in range(len(values)):
        occurs[level] = False
    for row in rows:
        occurs[ranks[row]] = True
    low = high = 0.0
    n_distinct = 0
    for level in range(MISSING_LEVEL + 1, len(values)):
        if occurs[level]:
            low = low if n_distinct else values[level]
            high = values[level]
            n_distinct += 1
    return low, high, n_distinct


@kernel
def add_category_terms(
    values: Floats, features: Integers, starts: Integers, log_likelihood: Floats, joint: Floats
) -> None:
    """Add each known category's log likelihood to `joint`: (rows, classes)."""
    for row in range(len(values)):
        for place, feature in enumerate(features):
            code = values[row, feature]
            if 0 <= code < starts[place + 1] - starts[place]:
                for label in range(joint.shape[1]):
                    joint[row, label] += log_likelihood[starts[place] + int(code), label]


@kernel
def add_gaussian_terms(
    values: Floats,
    features: Integers,
    centre: Floats,
    half_width: Floats,
    mean: Floats,
    std: Floats,
    log_std: Floats,
    joint: Floats,
) -> None:
    """Add each number's log density, up to a constant, to `joint`: (rows, classes)."""
    for row in range(len(values)):
        for place, feature in enumerate(features):
            value = (values[row, feature] - centre[place]) / half_width[place]
            if value == value:
                for label in range(joint.shape[1]):
                    distance = min(abs(value - mean[place, label]) / std[place, label], FARTHEST)
                    joint[row, label] -= 0.5 * distance * distance + log_std[place, label]
