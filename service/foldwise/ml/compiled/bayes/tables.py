"""Counting categories, and cutting numbers into bins that are counted like them."""

import numpy as np

from foldwise.ml.compiled.counting.layout import Tally
from foldwise.ml.compiled.counting.tally import clear_levels, count_levels
from foldwise.ml.compiled.jit import kernel
from foldwise.ml.compiled.layout import MISSING_LEVEL, Floats, Integers, Ranked, Records
from foldwise.ml.compiled.midpoint import midpoint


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
    for index in range(len(rows)):
        row, label = values[np.uint64(rows[index])], np.uint64(labels[index])
        for place in range(len(features)):
            code = row[np.uint64(features[place])]
            if code >= 0:
                counts[np.uint64(starts[place] + int(code)), label] += 1


@kernel
def cut_bins(
    ranked: Ranked, features: Integers, members: Records, tally: Tally, edges: Floats
) -> None:
    """Cut each feature into bins of about equal size, never between equal values.

    tally: with every class in slot 0; edges: (features, bins - 1), infinite where unused.
    """
    for place, feature in enumerate(features):
        values = ranked.level_value[ranked.level_start[feature] : ranked.level_start[feature + 1]]
        n_present = count_levels(members, ranked.ranks[feature], len(values), 1, tally)
        levels = tally.levels[int(tally.levels[0] == MISSING_LEVEL) : n_present]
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
        clear_levels(n_present, 1, tally)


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
def find_sizes(values: Floats, features: Integers, rows: Integers, sizes: Integers) -> None:
    """Raise each feature's size past the highest code in these rows."""
    for row in rows:
        for place in range(len(features)):
            code = values[np.uint64(row), np.uint64(features[place])]
            if code >= sizes[place]:
                sizes[place] = code + 1
