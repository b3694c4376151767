"""The few sums from which every metric of a set of predictions follows."""

from typing import NamedTuple

import numpy as np

from foldwise.ml.compiled.evaluation.scoring import (
    EPSILON,
    add_up_blocks,
    add_up_rows,
    list_scores,
    measure_areas,
)
from foldwise.ml.compiled.layout import Floats, Integers
from foldwise.ml.decision import Decision


class Scorecard(NamedTuple):
    """Each field has one number per class. Stacked for several folds, each has a row per fold."""

    actual: Floats
    predicted: Floats
    correct: Floats
    log_loss: Floats  # Summed over the class's rows.
    squared_error: Floats  # Likewise.
    cost: Floats  # Likewise; 0 without costs.
    roc_auc: Floats  # Against the rest; NaN where undefined.
    average_precision: Floats


class Tested(NamedTuple):
    """Some of a job's rows, as a model answered them."""

    rows: Integers
    actual: Integers
    predicted: Integers
    probabilities: Floats  # (rows, classes)

    def part(self, places: slice) -> Tested:
        return Tested._make(array[places] for array in self)


def score(tested: Tested, decision: Decision, with_areas: bool = True) -> Scorecard:
    """The areas take most of the time, and are NaN unless asked for."""
    _, actual, predicted, probabilities = tested
    sums = np.zeros((8, probabilities.shape[1]))
    add_up_rows(actual, predicted, probabilities, sums)
    if (costs := decision.cost_matrix) is not None:
        sums[5] = np.bincount(actual, costs[actual, predicted], len(costs))
    sums[6:] = areas(actual, probabilities) if with_areas else np.nan
    return Scorecard._make(sums)


def score_blocks(tested: Tested, blocks: Integers, decision: Decision) -> Scorecard:
    """Stacked scorecards, without areas, of the rows that have each number in `blocks`."""
    _, actual, predicted, probabilities = tested
    sums = np.zeros((blocks.max() + 1, 8, probabilities.shape[1]))
    add_up_blocks(actual, predicted, probabilities, blocks, sums)
    if (costs := decision.cost_matrix) is not None:
        np.add.at(sums[:, 5], (blocks, actual), costs[actual, predicted])
    sums[:, 6:] = np.nan
    return Scorecard._make(sums.transpose(1, 0, 2))


def score_constant(actual: Floats, shares: Floats, decision: Decision) -> Scorecard:
    """Stacked scorecards for always answering `shares`. Both are (folds, classes)."""
    size = actual.sum(axis=1, keepdims=True)
    answers, costs = decision.decide(shares), decision.cost_matrix
    is_answer = np.arange(actual.shape[1]) == answers[:, None]
    return Scorecard(
        actual=actual,
        predicted=is_answer * size,
        correct=is_answer * actual,
        cost=actual * (0 if costs is None else costs[:, answers].T),
        roc_auc=np.where((actual > 0) & (actual < size), 0.5, np.nan),
        average_precision=np.where(actual > 0, actual / size, np.nan),
        log_loss=actual * -np.log(np.clip(shares, EPSILON, 1 - EPSILON)),
        squared_error=actual * ((shares**2).sum(axis=1, keepdims=True) - 2 * shares + 1),
    )


def areas(actual: Integers, probabilities: Floats) -> tuple[Floats, Floats]:
    """Each class's ROC AUC and average precision against the rest."""
    # One layout, so that the kernels compile once whoever calls.
    actual, probabilities = np.array(actual), np.require(probabilities, requirements=["C", "W"])
    n_classes = probabilities.shape[1]
    scores, counts = np.empty((n_classes, len(actual) + 1)), np.zeros((3, n_classes), np.int64)
    list_scores(actual, probabilities, np.full(n_classes, np.inf), scores, counts)
    for listed, n_own, n_listed in zip(scores, *counts[:2].tolist(), strict=True):
        listed[:n_own].sort()
        listed[n_own:n_listed].sort()
    found = np.empty((2, n_classes))
    measure_areas(scores, counts, found)
    return found[0], found[1]
