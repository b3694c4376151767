"""A number for each part of the test rows, where a metric is not a mean over the parts.

Only their spread has a meaning: the metric varies as their mean does.
"""

import numpy as np
from numpy.typing import NDArray

from foldwise.contract.results import MetricName
from foldwise.ml.compiled.layout import Floats, Integers
from foldwise.ml.decision import Decision
from foldwise.ml.evaluation.metrics import compute_metrics
from foldwise.ml.evaluation.scorecard import Scorecard, Tested, score_blocks


def jackknife(cards: Scorecard, decision: Decision) -> dict[MetricName, Floats]:
    """Tukey's pseudo-values of stacked scorecards, less a constant. The areas' mean nothing."""
    sums = np.array(cards)
    without = compute_metrics(Scorecard._make(sums.sum(axis=1, keepdims=True) - sums), decision)
    return {name: (1 - len(values)) * values for name, values in without.items()}


def block_parts(
    tested: Tested | None, blocks: Integers | None, decision: Decision
) -> dict[MetricName, Floats] | None:
    """Those of a single split's blocks, if it is one."""
    if tested is None or blocks is None:
        return None
    return jackknife(score_blocks(tested, blocks, decision), decision)


def area_parts(tested: Tested, blocks: Integers, metric: MetricName, decision: Decision) -> Floats:
    """Those of an area, from each row's influence on it. For ROC AUC, that is DeLong's method."""
    labels = np.unique(tested.actual) if decision.positive is None else [decision.positive]
    influence = sum(
        _influence(tested.actual == label, tested.probabilities[:, label], metric)
        for label in labels
    )
    return np.asarray(np.bincount(blocks, influence) * (blocks.max() + 1) / len(labels))


@np.errstate(invalid="ignore", divide="ignore")
def _influence(is_own: NDArray[np.bool_], scores: Floats, metric: MetricName) -> Floats:
    """How fast one class's area grows with each row's weight."""
    _, level = np.unique(-scores, return_inverse=True)
    own, other = np.bincount(level, is_own), np.bincount(level, ~is_own)
    n_own, n_other, own_passing = own.sum(), other.sum(), own.cumsum()
    if metric == "roc_auc":
        beats = 1 - (other.cumsum() - other / 2) / n_other
        is_beaten, area = (own_passing - own / 2) / n_own, own @ beats / n_own
        of_own, of_other = (beats - area) / n_own, (is_beaten - area) / n_other
    else:
        passing = (own + other).cumsum()
        precision = own_passing / passing
        # A row is among those that pass at its own score, and at every lower one.
        lowers = (own * precision / passing)[::-1].cumsum()[::-1]
        raises = (own / passing)[::-1].cumsum()[::-1]
        of_own = (precision - own @ precision / n_own + raises - lowers) / n_own
        of_other = -lowers / n_own
    return np.asarray(np.where(is_own, of_own[level], of_other[level]))
