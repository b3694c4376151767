"""What each cell of a row says for each class, and the probabilities that follow."""

from typing import NamedTuple

import numpy as np

from foldwise.ml.compiled.jit import kernel, step
from foldwise.ml.compiled.layout import Floats, Integers

FARTHEST = 1e100
"""In standard deviations. The cap keeps a sum of squares finite."""


class Evidence(NamedTuple):
    """A fitted model, laid out for scoring."""

    log_prior: Floats
    counted: Integers
    starts: Integers
    log_likelihood: Floats
    gaussian: Integers
    ranges: Floats  # (2, gaussian): the centre and the half width.
    curves: Floats  # (classes, 3, gaussian): the mean, 1 / std and the log of std.


@kernel
def predict_rows(evidence: Evidence, values: Floats, space: Floats, joint: Floats) -> None:
    """Fill `joint`, (rows, classes), with probabilities. space: (2, gaussian) to work in."""
    scaled, terms = space[0], space[1]
    for row in range(len(values)):
        own = joint[row]
        _scale(evidence, values[row], scaled)
        for label in range(len(own)):
            _fill_terms(scaled, evidence.curves[label], terms)
            own[label] = evidence.log_prior[label] + _sum(terms)
        for place in range(len(evidence.counted)):
            _add_category(evidence, place, values[row], own)
        _softmax(own, evidence.log_prior)


@kernel
def explain_rows(evidence: Evidence, values: Floats, space: Floats, by_feature: Floats) -> None:
    """Fill zeroed `by_feature`, (rows, features, classes), with the terms of `predict_rows`."""
    scaled, terms = space[0], space[1]
    for row in range(len(values)):
        _scale(evidence, values[row], scaled)
        for label in range(len(evidence.log_prior)):
            _fill_terms(scaled, evidence.curves[label], terms)
            for place in range(len(terms)):
                by_feature[row, evidence.gaussian[place], label] = terms[place]
        for place in range(len(evidence.counted)):
            _add_category(evidence, place, values[row], by_feature[row, evidence.counted[place]])


@kernel
def to_probabilities(joint: Floats, log_priors: Floats) -> None:
    """In place, from log odds. Both are (rows, classes)."""
    for row in range(len(joint)):
        _softmax(joint[row], log_priors[row])


@step
def log_density(gap: float, inverse_std: float, log_std: float) -> float:
    """Of a Gaussian, up to a constant. A missing value gives 0."""
    distance = abs(gap) * inverse_std
    distance = distance if distance < FARTHEST else FARTHEST
    return -0.5 * distance * distance - log_std if gap == gap else 0.0


@step
def _scale(evidence: Evidence, row: Floats, scaled: Floats) -> None:
    for place in range(len(scaled)):
        value = row[np.uint64(evidence.gaussian[place])]
        scaled[place] = (value - evidence.ranges[0, place]) / evidence.ranges[1, place]


@step
def _fill_terms(scaled: Floats, curve: Floats, terms: Floats) -> None:
    for place in range(len(scaled)):
        gap = scaled[place] - curve[0, place]
        terms[place] = log_density(gap, curve[1, place], curve[2, place])


@step
def _sum(terms: Floats) -> float:
    # Four sums do not wait on one another.
    first = second = third = fourth = 0.0
    n_in_fours = len(terms) & ~3
    for index in range(0, n_in_fours, 4):
        four = terms[index:]
        first, second = first + four[0], second + four[1]
        third, fourth = third + four[2], fourth + four[3]
    for index in range(n_in_fours, len(terms)):
        first += terms[np.uint64(index)]
    return (first + second) + (third + fourth)


@step
def _add_category(evidence: Evidence, place: int, row: Floats, by_class: Floats) -> None:
    code, start = row[np.uint64(evidence.counted[place])], evidence.starts[place]
    if 0 <= code < evidence.starts[place + 1] - start:
        for label in range(len(by_class)):
            by_class[label] += evidence.log_likelihood[np.uint64(start + int(code)), label]


@step
def _softmax(joint: Floats, log_prior: Floats) -> None:
    highest = _highest(joint)
    # Without smoothing a row can rule out every class. It then tells us nothing.
    if highest == -np.inf:
        for label in range(len(joint)):
            joint[label] = log_prior[label]
        highest = _highest(joint)
    total = 0.0
    for label in range(len(joint)):
        joint[label] = np.exp(joint[label] - highest)
        total += joint[label]
    for label in range(len(joint)):
        joint[label] /= total


@step
def _highest(joint: Floats) -> float:
    highest = -np.inf
    for label in range(len(joint)):
        highest = joint[label] if joint[label] > highest else highest
    return highest
