"""The few sums from which every metric of a set of predictions follows."""

from typing import NamedTuple

import numpy as np

from foldwise.ml.compiled.layout import Integers
from foldwise.ml.decision import Decision
from foldwise.ml.preparation.features import Floats

EPSILON = float(np.finfo(np.float64).eps)


class Scorecard(NamedTuple):
    """Each field has one number per class. Stacked for several folds, each has a row per fold."""

    actual: Floats
    predicted: Floats
    correct: Floats
    roc_auc: Floats  # Against the rest; NaN where undefined.
    average_precision: Floats
    log_loss: Floats  # Summed over the class's rows.
    squared_error: Floats  # Likewise.


def score(actual: Integers, probabilities: Floats, decision: Decision) -> Scorecard:
    """Score (rows, classes) of probabilities against the rows' actual classes."""
    n_classes = probabilities.shape[1]
    predicted = decision.decide(probabilities)
    own = probabilities[np.arange(len(actual)), actual]
    squared_error = np.einsum("ij,ij->i", probabilities, probabilities) - 2 * own + 1
    roc_auc, average_precision = areas(actual, probabilities)
    return Scorecard(
        actual=np.bincount(actual, None, n_classes).astype(np.float64),
        predicted=np.bincount(predicted, None, n_classes).astype(np.float64),
        correct=np.bincount(actual, actual == predicted, n_classes).astype(np.float64),
        roc_auc=roc_auc,
        average_precision=average_precision,
        log_loss=np.bincount(actual, _surprise(own), n_classes).astype(np.float64),
        squared_error=np.bincount(actual, squared_error, n_classes).astype(np.float64),
    )


def score_constant(actual: Floats, shares: Floats, decision: Decision) -> Scorecard:
    """Stacked scorecards for always answering `shares`. Both are (folds, classes)."""
    size = actual.sum(axis=1, keepdims=True)
    is_answer = np.arange(actual.shape[1]) == decision.decide(shares)[:, None]
    return Scorecard(
        actual=actual,
        predicted=is_answer * size,
        correct=is_answer * actual,
        roc_auc=np.where((actual > 0) & (actual < size), 0.5, np.nan),
        average_precision=np.where(actual > 0, actual / size, np.nan),
        log_loss=actual * _surprise(shares),
        squared_error=actual * ((shares**2).sum(axis=1, keepdims=True) - 2 * shares + 1),
    )


def areas(actual: Integers, probabilities: Floats) -> tuple[Floats, Floats]:
    """Each class's ROC AUC and average precision against the rest, from one sort per class."""
    n_rows, n_classes = probabilities.shape
    ordered = np.array(probabilities.T, order="C")
    ordered.sort()
    own = probabilities[np.arange(n_rows), actual]
    own = own[np.argsort(actual.astype(np.uint16), kind="stable")]
    sizes = np.bincount(actual, minlength=n_classes)
    # For each row: how many rows score below it for its class, how many at most as high, and
    # how many of its own class score below it.
    below, at_most, own_below = np.empty((3, n_rows))
    stop = 0
    for label, size in enumerate(sizes.tolist()):
        start, stop = stop, stop + size
        scores = own[start:stop]
        scores.sort()
        below[start:stop] = ordered[label].searchsorted(scores)
        at_most[start:stop] = ordered[label].searchsorted(scores, "right")
        own_below[start:stop] = scores.searchsorted(scores)
    owner = np.repeat(np.arange(n_classes), sizes)
    rank_sum = np.bincount(owner, (below + at_most + 1) / 2, n_classes)
    precision_sum = np.bincount(owner, (sizes[owner] - own_below) / (n_rows - below), n_classes)
    with np.errstate(invalid="ignore"):
        roc_auc = (rank_sum - sizes * (sizes + 1) / 2) / (sizes * (n_rows - sizes))
        return roc_auc, precision_sum / sizes


def _surprise(probabilities: Floats) -> Floats:
    return -np.log(np.minimum(np.maximum(probabilities, EPSILON), 1 - EPSILON))
