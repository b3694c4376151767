"""The sums behind the metrics."""

import numpy as np

from foldwise.ml.compiled.jit import kernel, step
from foldwise.ml.compiled.layout import Floats, Integers

EPSILON = float(np.finfo(np.float64).eps)
LARGEST_LOSS = -float(np.log(EPSILON))
STRETCH = 128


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
    """The mean log loss, had the likeliest class been wrong. It looks at a few hundred rows.

    Probabilities that repeat are shares of votes or of a leaf. Such a share can be 0, whether or
    not one is here, so then it is the largest loss.
    """
    rows = range(0, len(probabilities), len(probabilities) // 256 + 1)
    loss, last, n_repeats = 0.0, (0.0, 0.0), 0
    for row in rows:
        least, most = 1.0, 0.0
        for label in range(probabilities.shape[1]):
            least, most = (
                min(least, probabilities[row, label]),
                max(most, probabilities[row, label]),
            )
        loss -= np.log(max(1 - most, EPSILON))
        n_repeats, last = n_repeats + ((least, most) == last), (least, most)
    return LARGEST_LOSS if n_repeats > len(rows) / 20 else loss / len(rows)


@kernel
def list_scores(
    actual: Integers, probabilities: Floats, floors: Floats, scores: Floats, counts: Integers
) -> None:
    """For each class, list its own rows' probabilities, then the others' above the lowest of those.

    The order of the rest cannot change an area, and with many classes they are nearly all.
    floors: (classes,) of infinity, for those lowest; scores: (classes, rows + 1), for the lists;
    counts: (3, classes) of zeros, for the own rows, all that are listed, and others on the floor.
    """
    for row, label in enumerate(actual):
        own = scores[label, counts[0, label]] = probabilities[row, label]
        floors[label] = min(floors[label], own)
        counts[0, label] += 1
        counts[1, label] += 1
    # A stretch of rows stays in the cache while each class reads its own column of it.
    for start in range(0, len(actual), STRETCH):
        stretch, labels = probabilities[start : start + STRETCH], actual[start : start + STRETCH]
        for label in range(len(floors)):
            floor, n_listed, n_on_floor = floors[label], counts[1, label], 0
            for row in range(len(stretch)):
                score = scores[label, np.uint64(n_listed)] = stretch[row, label]
                n_listed += (score > floor) & (labels[row] != label)
                n_on_floor += (score == floor) & (labels[row] != label)
            counts[1, label] = n_listed
            counts[2, label] += n_on_floor


@kernel
def measure_areas(scores: Floats, counts: Integers, areas: Floats) -> None:
    """Fill `areas`, (2, classes), with each class's ROC AUC and average precision, or NaN.

    scores, counts: of `list_scores`, with both lists of each class now in rising order.
    """
    n_rows = scores.shape[1] - 1
    for label in range(len(scores)):
        n_own, n_listed = counts[0, label], counts[1, label]
        own, others = scores[label, :n_own], scores[label, n_own:n_listed]
        pairs_lost, precision_sum = _walk_down(own, others, counts[2, label])
        areas[0, label] = 1 - pairs_lost / (n_own * (n_rows - n_own))
        areas[1, label] = precision_sum / n_own


@step
def _walk_down(own: Floats, others: Floats, n_on_floor: int) -> tuple[float, float]:
    """The pairs that own rows lose, and the sum of their precisions, a run of ties at a time."""
    own_left, others_left = len(own), len(others)
    pairs_lost = precision_sum = 0.0
    while own_left:
        score, run_end = own[own_left - 1], own_left
        while own_left and own[np.uint64(own_left - 1)] == score:
            own_left -= 1
        while others_left and others[np.uint64(others_left - 1)] > score:
            others_left -= 1
        n_above = len(others) - others_left
        while others_left and others[np.uint64(others_left - 1)] == score:
            others_left -= 1
        n_passing = len(others) - others_left + (0 if own_left else n_on_floor)
        n_tied, n_found = run_end - own_left, len(own) - own_left
        pairs_lost += n_tied * (n_above + n_passing) / 2
        precision_sum += n_tied * n_found / (n_found + n_passing)
    return pairs_lost, precision_sum
