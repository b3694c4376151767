"""From some folds' scorecards to the metrics of each, and of all."""

import math
from functools import cached_property

import numpy as np

from foldwise.contract.results import MetricName, Score
from foldwise.ml.compiled.layout import Floats
from foldwise.ml.decision import Decision
from foldwise.ml.evaluation.jackknife import jackknife
from foldwise.ml.evaluation.metrics import AREAS, ROW_WISE, compute_metrics, stack
from foldwise.ml.evaluation.scorecard import Scorecard

ByMetric = dict[MetricName, Floats]
Scores = dict[MetricName, Score]


class FoldCards:
    """The scorecards of some folds, and the metrics of each and of all."""

    def __init__(self, cards: Scorecard, decision: Decision) -> None:
        self.cards, self.decision = cards, decision
        is_present = cards.actual > 0
        self.is_whole = (is_present == is_present.any(axis=0)).all(axis=1)
        """For each fold, whether it has every class that any fold has."""
        self.total = Scorecard(*np.sum(cards, axis=1))
        """The scorecards added up. Its areas mean nothing."""
        # Areas are never pooled. Different folds' scores do not rank together: a fold's class
        # shares betray which labels were held out, which puts a rare class's AUC far below 0.5.
        metrics = compute_metrics(cards, decision)
        self.by_fold: ByMetric = metrics | {
            name: np.where(self.is_whole, metrics[name], np.nan) for name in AREAS
        }

    def is_pooled(self, metric: MetricName) -> bool:
        """A mean over folds that lack a class would hide the errors on it, or the false alarms."""
        return metric not in (*ROW_WISE, *AREAS) and not self.is_whole.all()

    def value(self, metric: MetricName) -> float | None:
        """That of `scores`, without the others."""
        values = (self.pooled if self.is_pooled(metric) else self.by_fold)[metric]
        defined = values[~np.isnan(values)]
        return float(defined.mean()) if len(defined) else None

    def scores(self) -> Scores:
        n_folds = len(self.is_whole)
        return mean_scores(self.by_fold) | {
            name: Score(value=self.value(name), std=None, basis="pooled", n_folds=n_folds)
            for name in filter(self.is_pooled, self.by_fold)
        }

    def parts(self, metric: MetricName) -> Floats:
        """A number for each fold, whose spread is that of `value`."""
        return (self._jackknifed if self.is_pooled(metric) else self.by_fold)[metric]

    @cached_property
    def _jackknifed(self) -> ByMetric:
        return jackknife(self.cards, self.decision)

    @cached_property
    def pooled(self) -> ByMetric:
        return compute_metrics(stack([self.total]), self.decision)


def number(value: float) -> float | None:
    """A value for JSON, where undefined is null."""
    return None if math.isnan(value) else float(value)


def mean_scores(metrics: ByMetric) -> Scores:
    values = np.array(list(metrics.values()))
    counts = (~np.isnan(values)).sum(axis=1)
    with np.errstate(invalid="ignore"):
        means = np.nansum(values, axis=1) / counts
        squares = np.nansum((values - means[:, None]) ** 2, axis=1)
        stds = np.sqrt(squares / np.maximum(counts - 1, 0))
    return {
        name: Score(value=number(mean), std=number(std), basis="folds", n_folds=count)
        for name, mean, std, count in zip(metrics, means, stds, counts.tolist(), strict=True)
    }
