"""The sums behind the metrics."""

import numpy as np
from numpy.typing import NDArray

from foldwise.ml.compiled.jit import kernel, step
from foldwise.ml.compiled.layout import Floats, Integers

EPSILON = float(np.finfo(np.float64).eps)


@kernel
def add_up_rows(actual: Integers, predicted: Integers, probabilities: Floats, sums: Floats) -> None:
    """sums: (5, classes) of zeros, for actual, predicted and correct rows and the two losses."""
    for row, label in enumerate(actual):
        _add_row(label, predicted[row], probabilities[row], sums)


@kernel
def add_up_blocks(
    actual: Integers, predicted: Integers, probabilities: Floats, blocks: Integers, sums: Floats
) -> None:
    """The same for each block of rows. sums: (blocks, 5, classes)."""
    for row, label in enumerate(actual):
        _add_row(label, predicted[row], probabilities[row], sums[blocks[row]])


@step
def _add_row(label: int, answer: int, probabilities: Floats, sums: Floats) -> None:
    own, squares = probabilities[label], 0.0
    for other in range(len(probabilities)):
        squares += probabilities[other] ** 2
    sums[0, label] += 1
    sums[1, answer] += 1
    sums[2, label] += answer == label
    sums[3, label] -= np.log(min(max(own, EPSILON), 1 - EPSILON))
    sums[4, label] += squares - 2 * own + 1


@kernel
def loss_of_a_miss(probabilities: Floats) -> float:
    """The mean log loss, had the likeliest class been wrong. It looks at a few hundred rows."""
    rows, loss = range(0, len(probabilities), len(probabilities) // 256 + 1), 0.0
    for row in rows:
        likeliest = 0.0
        for label in range(probabilities.shape[1]):
            likeliest = max(likeliest, probabilities[row, label])
        loss -= np.log(max(1 - likeliest, EPSILON))
    return loss / len(rows)


@kernel
def measure_areas(
    actual: Integers, own: Floats, ordered: Floats, hits: NDArray[np.uint32], areas: Floats
) -> None:
    """Fill `areas`, (2, classes), with each class's ROC AUC and average precision, or NaN.

    own: each row's probability of its actual class; ordered: (classes, rows), each class's
    probabilities in rising order; hits: zeros of that shape.
    """
    for row, label in enumerate(actual):
        hits[label, _count_below(ordered[label], own[row])] += 1
    for label in range(len(ordered)):
        scores = ordered[label]
        n_own = n_passing = 0
        pairs_won = precision_sum = 0.0
        for place in range(len(scores) - 1, -1, -1):
            if place == 0 or scores[place - 1] < scores[place]:  # The start of a run of ties.
                n_hits, n_tied = np.int64(hits[label, place]), len(scores) - place - n_passing
                pairs_won += (n_tied - n_hits) * (n_own + n_hits / 2)
                n_own, n_passing = n_own + int(n_hits), n_passing + n_tied
                precision_sum += n_hits * n_own / n_passing
        areas[0, label] = pairs_won / (n_own * (len(scores) - n_own))
        areas[1, label] = precision_sum / n_own


@step
def _count_below(scores: Floats, score: float) -> int:
    start, length = 0, len(scores)
    while length > 1:
        half = length >> 1
        start += half * (scores[np.uint64(start + half - 1)] < score)
        length -= half
    return start
