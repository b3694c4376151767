"""A node's rows projected on Fisher's discriminant: its commonest class against the rest.

The projection is ranked like a column, so the search for a threshold is the ordinary one.
"""

import numpy as np

from foldwise.ml.compiled.counting.layout import Tally
from foldwise.ml.compiled.jit import step
from foldwise.ml.compiled.layout import MISSING_LEVEL, Floats, Records
from foldwise.ml.compiled.terms import weighted_sum
from foldwise.ml.compiled.trees.category_split import next_commonest
from foldwise.ml.compiled.trees.layout import Growth, Node, Oblique
from foldwise.ml.compiled.trees.ordering import sort_levels

ROWS_PER_TERM = 5
RIDGE = 1e-3
"""Added to each standardised variance, so that collinear features still give a direction."""


@step
def project(members: Records, node: Node, growth: Growth, tally: Tally, oblique: Oblique) -> int:
    """Fill `oblique.terms` and `oblique.ranked`. Returns the number of terms, or 0."""
    label = tally.label[next_commonest(-1, node, growth, tally)]
    n_terms = _choose_features(members, label, oblique)
    if n_terms < 2:
        return 0
    _fill_covariance(members, label, n_terms, oblique)
    _solve(oblique.matrix, oblique.gap, n_terms)
    n_terms = _write_weights(n_terms, oblique)
    if n_terms < 2:
        return 0
    _rank(members, oblique.terms[:n_terms], tally, oblique)
    return n_terms


@step
def _choose_features(members: Records, label: int, oblique: Oblique) -> int:
    """Those whose two means lie furthest apart, in standard deviations, furthest first."""
    most = min(len(oblique.terms), len(members) // ROWS_PER_TERM)
    n_terms = 0
    for feature in oblique.numeric:
        inside, outside, std = _moments(members, label, oblique.values[:, feature])
        gap = (inside - outside) / std
        if not (np.isfinite(gap) and np.isfinite(std)):
            continue
        oblique.moments[feature, 0], oblique.moments[feature, 1] = outside, inside
        oblique.moments[feature, 2] = std
        at = n_terms
        while at and abs(oblique.gap[at - 1]) < abs(gap):
            if at < most:
                oblique.terms[at], oblique.gap[at] = oblique.terms[at - 1], oblique.gap[at - 1]
            at -= 1
        if at < most:
            oblique.terms[at].feature, oblique.gap[at] = feature, gap
        n_terms = min(n_terms + 1, most)
    return n_terms


@step
def _moments(members: Records, label: int, column: Floats) -> tuple[float, float, float]:
    """The mean inside the class, the mean outside it, and the overall standard deviation."""
    origin = np.nan  # Sums are taken from a value of the node's own, so that they stay exact.
    n_rows = n_inside = 0
    total = inside = squares = 0.0
    for member in members:
        value = column[member.row]
        if value == value:
            origin = origin if n_rows else value
            weight, is_inside = int(np.int64(member.weight)), member.label == label
            n_rows += weight
            n_inside += weight * is_inside
            total += weight * (value - origin)
            inside += weight * is_inside * (value - origin)
            squares += weight * (value - origin) ** 2
    std = np.sqrt(squares / n_rows - (total / n_rows) ** 2)
    return origin + inside / n_inside, origin + (total - inside) / (n_rows - n_inside), std


@step
def _fill_covariance(members: Records, label: int, n_terms: int, oblique: Oblique) -> None:
    """Within the two groups, standardised. A missing value counts as its group's mean."""
    matrix, deviation = oblique.matrix, oblique.deviation
    for first in range(n_terms):
        for second in range(n_terms):
            matrix[first, second] = RIDGE * (first == second)
    for member in members:
        for index in range(n_terms):
            feature = oblique.terms[index].feature
            mean = oblique.moments[feature, int(member.label == label)]
            value = (oblique.values[member.row, feature] - mean) / oblique.moments[feature, 2]
            deviation[index] = value if value == value else 0.0
        share = member.weight / len(members)
        for first in range(n_terms):
            for second in range(n_terms):
                matrix[first, second] += share * deviation[first] * deviation[second]


@step
def _solve(matrix: Floats, vector: Floats, size: int) -> None:
    """Gauss-Jordan elimination, in place. A positive definite matrix needs no pivoting."""
    for pivot in range(size):
        for row in range(size):
            if row != pivot:
                factor = matrix[row, pivot] / matrix[pivot, pivot]
                for column in range(pivot, size):
                    matrix[row, column] -= factor * matrix[pivot, column]
                vector[row] -= factor * vector[pivot]
    for row in range(size):
        vector[row] /= matrix[row, row]


@step
def _write_weights(n_terms: int, oblique: Oblique) -> int:
    """In the columns' own units, the weightiest being 1. Those that hardly count are dropped."""
    terms, direction = oblique.terms, oblique.gap
    main = 0
    for index in range(n_terms):
        main = index if abs(direction[index]) > abs(direction[main]) else main
    largest, main_std = direction[main], oblique.moments[terms[main].feature, 2]
    n_kept = 0
    for index in range(n_terms):
        feature, share = terms[index].feature, direction[index] / largest
        weight = _three_digits(share * main_std / oblique.moments[feature, 2])
        if abs(share) > 0.02 and np.isfinite(weight):
            terms[n_kept].feature, terms[n_kept].weight = feature, weight
            n_kept += 1
    return n_kept


@step
def _three_digits(value: float) -> float:
    places = 2 - np.floor(np.log10(abs(value)))
    scale = 10.0 ** abs(places)
    return float(np.rint(value * scale) / scale if places > 0 else np.rint(value / scale) * scale)


@step
def _rank(members: Records, terms: Records, tally: Tally, oblique: Oblique) -> None:
    ranks, level_value = oblique.ranked.ranks[0], oblique.ranked.level_value
    n_present = 0
    for member in members:
        ranks[member.row] = MISSING_LEVEL
        value = weighted_sum(terms, oblique.values[member.row])
        if value == value:
            tally.levels[n_present], tally.keys[n_present] = member.row, value
            n_present += 1
    sort_levels(tally.levels, tally.keys, n_present)
    level = MISSING_LEVEL
    for index in range(n_present):
        level += tally.keys[index] > level_value[level]
        level_value[level] = tally.keys[index]
        ranks[tally.levels[index]] = level
    oblique.ranked.level_start[1] = level + 1
