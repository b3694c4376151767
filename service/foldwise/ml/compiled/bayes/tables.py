"""The sums behind naive Bayes."""

import numpy as np
from numpy.typing import NDArray

from foldwise.ml.compiled.counting.layout import Tally
from foldwise.ml.compiled.counting.tally import cell, clear_levels, count_levels
from foldwise.ml.compiled.jit import kernel, step
from foldwise.ml.compiled.layout import MISSING_LEVEL, Floats, Integers, Ranked, Records
from foldwise.ml.compiled.midpoint import midpoint

Levels = NDArray[np.uint32]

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
    ranked: Ranked, features: Integers, members: Records, tally: Tally, edges: Floats
) -> None:
    """Cut each feature into bins of about equal size, never between equal values.

    tally: with every class in slot 0; edges: (features, bins - 1), infinite where unused.
    """
    for place, feature in enumerate(features):
        values, levels = _count_values(ranked, feature, members, 1, tally)
        rows_left = len(members) - tally.cells[MISSING_LEVEL]
        n_edges = in_bin = 0
        for index, level in enumerate(levels):
            size, bins_left = tally.cells[level], edges.shape[1] + 1 - n_edges
            # Taking half of this level in would overfill the bin, or each level can have its own.
            is_full = (in_bin + size / 2) * bins_left >= rows_left or len(
                levels
            ) - index < bins_left
            if in_bin and bins_left > 1 and is_full:
                edges[place, n_edges] = midpoint(values[levels[index - 1]], values[level])
                rows_left, n_edges, in_bin = rows_left - in_bin, n_edges + 1, 0
            in_bin += size
        clear_levels(len(levels) + (tally.levels[0] == MISSING_LEVEL), 1, tally)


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
    members: Records,
    tally: Tally,
    ranges: Floats,
    moments: Floats,
) -> None:
    """Fill in each feature's range, and its moments by class with that range mapped to [-1, 1].

    tally: with a slot for each class; ranges: (3, features) for the centre, the half width and
    the number of distinct values; moments: (3, features, classes), zeroed, for the count, the
    mean and the sum of squared deviations. A feature that does not vary is left at zero.
    """
    n_classes = moments.shape[2]
    for place, feature in enumerate(features):
        values, levels = _count_values(ranked, feature, members, n_classes, tally)
        low, high = (values[levels[0]], values[levels[-1]]) if len(levels) else (0.0, 0.0)
        centre, half_width = low / 2 + high / 2, high / 2 - low / 2
        if half_width > 0:
            ranges[0, place], ranges[1, place], ranges[2, place] = centre, half_width, len(levels)
            for index, level in enumerate(levels):
                tally.keys[index] = (values[level] - centre) / half_width
            _add_moments(levels, tally, moments[0, place], moments[1, place], moments[2, place])
        clear_levels(len(levels) + (tally.levels[0] == MISSING_LEVEL), n_classes, tally)


@step
def _count_values(
    ranked: Ranked, feature: int, members: Records, n_slots: int, tally: Tally
) -> tuple[Floats, Levels]:
    """Count the members into `tally`. Returns the value of each level, and the values' levels."""
    values = ranked.level_value[ranked.level_start[feature] : ranked.level_start[feature + 1]]
    n_present = count_levels(members, ranked.ranks[feature], len(values), n_slots, tally)
    return values, tally.levels[int(tally.levels[0] == MISSING_LEVEL) : n_present]


@step
def _add_moments(
    levels: Levels, tally: Tally, count: Floats, mean: Floats, squares: Floats
) -> None:
    """By class, of the values that `tally.keys` holds for the `levels`."""
    n_classes = len(count)
    for index, level in enumerate(levels):
        for label in range(n_classes):
            size = tally.cells[cell(level, label, n_classes)]
            count[label] += size
            mean[label] += size * tally.keys[index]
    for label in range(n_classes):
        mean[label] /= max(count[label], 1)
    for index, level in enumerate(levels):
        for label in range(n_classes):
            deviation = tally.keys[index] - mean[label]
            squares[label] += tally.cells[cell(level, label, n_classes)] * deviation * deviation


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
    scaled: Floats,
    joint: Floats,
) -> None:
    """Add each number's log density, up to a constant, to `joint`: (rows, classes).

    scaled: working space, one per feature.
    """
    for row in range(len(values)):
        for place in range(len(features)):
            scaled[place] = (values[row, features[place]] - centre[place]) / half_width[place]
        for label in range(joint.shape[1]):
            total = 0.0
            for place in range(len(features)):
                gap = abs(scaled[place] - mean[place, label])
                distance = min(gap / std[place, label], FARTHEST)
                total += 0.5 * distance * distance + log_std[place, label] if gap == gap else 0.0
            joint[row, label] -= total
