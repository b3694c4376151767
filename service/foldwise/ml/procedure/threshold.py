"""Choosing the probability from which a row is called positive."""

import numpy as np
from numpy.typing import NDArray

from foldwise.contract.results import MetricName
from foldwise.ml.compiled.layout import Floats, Integers
from foldwise.ml.decision import Decision
from foldwise.ml.evaluation.metrics import compute_metrics
from foldwise.ml.evaluation.scorecard import Scorecard

MOST_CUTS = 4096


def tune_threshold(
    metric: MetricName, probabilities: Floats, actual: Integers, decision: Decision
) -> Decision:
    """The rule that is best for `metric` on these rows. Of equals, the nearest to the given one."""
    assert decision.positive is not None
    assert decision.threshold is not None
    scores, is_positive = probabilities[:, decision.positive], actual == decision.positive
    if is_positive.all() or not is_positive.any():
        return decision
    cuts = np.r_[decision.threshold, _cuts(scores, is_positive)]
    sides = [np.sort(scores[actual == label]) for label in (0, 1)]
    sizes = np.tile(np.array([len(side) for side in sides], np.float64), (len(cuts), 1))
    passing = sizes - np.stack([side.searchsorted(cuts) for side in sides], axis=1)
    correct = np.where(np.arange(2) == decision.positive, passing, sizes - passing)
    unused = [np.zeros_like(sizes)] * 5
    cards = Scorecard(sizes, correct + (sizes - correct)[:, ::-1], correct, *unused)
    values = compute_metrics(cards, decision)[metric].round(12)
    best = cuts[values == values.max()]
    return decision.at(float(best[np.abs(best - decision.threshold).argmin()]))


def _cuts(scores: Floats, is_positive: NDArray[np.bool_]) -> Floats:
    """Midway below each positive row's score, and above them all: other cuts only add errors."""
    distinct = np.unique(np.r_[0, scores, 1])
    places = np.unique(distinct.searchsorted(np.r_[scores[is_positive], 1]))
    places = places[np.linspace(0, len(places) - 1, min(len(places), MOST_CUTS)).astype(np.int64)]
    low, high = distinct[np.maximum(places - 1, 0)], distinct[places]
    return np.where((low + high) / 2 > low, (low + high) / 2, high)
