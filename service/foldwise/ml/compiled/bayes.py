"""The sums behind naive Bayes."""

import numpy as np
from numpy.typing import NDArray

from foldwise.ml.compiled.jit import kernel, step
from foldwise.ml.compiled.layout import MISSING_LEVEL, Integers, Ranked
from foldwise.ml.compiled.midpoint import midpoint

Floats = NDArray[np.float64]

FARTHEST = 1e100
"""In standard deviations. The cap keeps a sum of squares finite."""


@kernel
def count_categories(
    values: Floats,
    features: Integers,
    starts: Integers,
    rows: Integers,
    labels: Integers,
    counts: Floats,
) -> None:
    """Count rows into `counts`: (categories, classes), a feature's from its place in `starts`."""
    for index, row in enumerate(rows):
        for place, feature in enumerate(features):
            code = values[row, feature]
            if code >= 0:
                counts[starts[place] + int(code), labels[index]] += 1


@kernel
def cut_bins(
    ranked: Ranked, features: Integers, rows: Integers, sizes: Integers, edges: Floats
) -> None:
    """Cut each feature into bins of about equal size, never between equal values.

    sizes: working space, one per level; edges: (features, bins - 1), infinite where unused.
    """
    for place, feature in enumerate(features):
        values = ranked.level_value[ranked.level_start[feature] : ranked.level_start[feature + 1]]
        levels_left = _count_levels(ranked.ranks[feature], rows, sizes[: len(values)])
        rows_left, n_edges, in_bin, previous = len(rows) - sizes[MISSING_LEVEL], 0, 0, 0.0
        for level in range(MISSING_LEVEL + 1, len(values)):
            if sizes[level] == 0:
                continue
            bins_left = edges.shape[1] + 1 - n_edges
            # Taking half of this level in would overfill the bin, or each level can have its own.
            is_full = (
                in_bin + sizes[level] / 2
            ) * bins_left >= rows_left or levels_left < bins_left
            if in_bin and bins_left > 1 and is_full:
                edges[place, n_edges] = midpoint(previous, values[level])
                rows_left, n_edges, in_bin = rows_left - in_bin, n_edges + 1, 0
            in_bin, previous, levels_left = in_bin + sizes[level], values[level], levels_left - 1


@kernel
def put_in_bins(values: Floats, features: Integers, edges: Floats) -> None:
    """Replace each number of `features` by its bin: the count of the edges below it."""
    for row in range(len(values)):
        for place, feature in enumerate(features):
            value = values[row, feature]
            below = 0
            for edge in edges[place]:
                below += edge < value
            values[row, feature] = below if value == value else value


@kernel
def measure_numbers(
    ranked: Ranked,
    features: Integers,
    rows: Integers,
    labels: Integers,
    sizes: Integers,
    ranges: Floats,
    moments: Floats,
) -> None:
    """Fill in each feature's range, and its moments by class with that range mapped to [-1, 1].

    sizes: working space, one per level; ranges: (3, features) for the centre, the half width
    and the number of distinct values; moments: (3, features, classes), zeroed, for the count,
    the mean and the sum of squared deviations. A feature that does not vary is left at zero.
    """
    for place, feature in enumerate(features):
        ranks = ranked.ranks[feature]
        values = ranked.level_value[ranked.level_start[feature] : ranked.level_start[feature + 1]]
        n_distinct = _count_levels(ranks, rows, sizes[: len(values)])
        low, high = _range_of(values, sizes)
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
def _count_levels(ranks: NDArray[np.uint32], rows: Integers, sizes: Integers) -> int:
    """Count the rows at each level. Returns the number of distinct values."""
    for level in range(len(sizes)):
        sizes[level] = 0
    for row in rows:
        sizes[ranks[row]] += 1
    n_distinct = 0
    for level in range(MISSING_LEVEL + 1, len(sizes)):
        n_distinct += sizes[level] > 0
    return n_distinct


@step
def _range_of(values: Floats, sizes: Integers) -> tuple[float, float]:
    low, high = np.inf, -np.inf
    for level in range(MISSING_LEVEL + 1, len(values)):
        if sizes[level]:
            low, high = min(low, values[level]), values[level]
    return low, high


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
