"""From the folds' scorecards to the metrics that a client reads."""

import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from foldwise.contract.base import Label
from foldwise.contract.evaluation import InTimeOrder
from foldwise.contract.jobs import Summary
from foldwise.contract.results import ClassScores, MetricName, Score
from foldwise.ml.compiled.evaluation.scoring import LARGEST_LOSS, loss_of_a_miss
from foldwise.ml.compiled.layout import Floats
from foldwise.ml.decision import Decision
from foldwise.ml.evaluation.assessment import FoldResult
from foldwise.ml.evaluation.evidence import Evidence, weigh_evidence
from foldwise.ml.evaluation.intervals import intervals
from foldwise.ml.evaluation.jackknife import block_parts, jackknife
from foldwise.ml.evaluation.metrics import AREAS, ROW_WISE, class_rates, compute_metrics, stack
from foldwise.ml.evaluation.problem import Problem
from foldwise.ml.evaluation.scorecard import Scorecard, score_constant

ByMetric = dict[MetricName, Floats]
Scores = dict[MetricName, Score]

MOVED_BY_TIPPING: tuple[MetricName, ...] = ("accuracy", "f1_weighted", "precision", "recall")
"""A leaf tips where both answers cost the same, so the cost stays put while these move."""

FEW_TO_RANK = 20
FEW_TO_TRAIN = 10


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


class FoldTable:
    """One procedure's test, training and baseline metrics in a job.

    A model that is given is judged as it is, so the luck of its training rows does not count.
    """

    def __init__(
        self, problem: Problem, folds: Sequence[FoldResult], model_is_given: bool = False
    ) -> None:
        self.problem, self.folds, self._model_is_given = problem, folds, model_is_given
        self.test = FoldCards(stack([fold.test for fold in folds]), problem.decision)
        self.train = compute_metrics(stack([fold.train for fold in folds]), problem.decision)

    @cached_property
    def evidence(self) -> Evidence:
        actual = self.test.total.actual
        return weigh_evidence(self.problem, self.folds, actual, self._model_is_given)

    @cached_property
    def by_block(self) -> ByMetric | None:
        """In a single split, what stands for the metrics of each fold."""
        return block_parts(self.folds[0].tested, self.evidence.blocks, self.problem.decision)

    @cached_property
    def miss_loss(self) -> float:
        """The log loss of an error that no test row showed."""
        if tested := self.folds[0].tested:
            return loss_of_a_miss(tested.probabilities)
        return max(fold.miss_loss for fold in self.folds)

    def stretch(self, metric: MetricName) -> int:
        """The factor on its margins: 2 where costs decide on leaves, which tip all at once."""
        is_tipped = self.problem.decision.costs is not None and not self._model_is_given
        return 1 + (is_tipped and metric in MOVED_BY_TIPPING and self.miss_loss >= LARGEST_LOSS)

    def shows_luck_of(self, metric: MetricName) -> bool:
        """Whether the test rows can tell how far a metric may be off."""
        is_timed = metric == "log_loss" and isinstance(self.problem.method, InTimeOrder)
        if is_timed and self.folds[0].train_counts.min() < FEW_TO_TRAIN:
            return False  # Now and then, the loss of so small a first fold dwarfs all the others.
        if len(self.folds) > 1 or self._model_is_given or self.miss_loss < LARGEST_LOSS:
            return True
        if self.problem.leaves_one_out:
            return metric != "average_precision" or int(self.evidence.units.min()) >= FEW_TO_RANK
        # Which leaves are pure, or tip, is the luck of one fit, and says nothing of the next.
        return metric != "log_loss" and self.stretch(metric) == 1

    def test_value(self, metric: MetricName) -> float | None:
        """That of `test_scores`, without the others."""
        return None if metric in self._withheld else self.test.value(metric)

    def test_scores(self) -> Scores:
        scores = self._as_reported(self.test.scores())
        scores |= {name: scores[name].model_copy(update={"value": None}) for name in self._withheld}
        values = {name: one.value for name, one in scores.items() if one.value is not None}
        for name, (ci, method) in intervals(self, values).items():
            scores[name] = scores[name].model_copy(update={"ci": ci, "ci_method": method})
        return scores

    @property
    def _withheld(self) -> Sequence[MetricName]:
        if self._model_is_given or not self.problem.leaves_one_out:
            return ()
        return AREAS if is_held_out_bias(self.test.value("roc_auc")) else ()

    def train_scores(self) -> Scores:
        return mean_scores(self.train)

    def baseline(self) -> FoldCards:
        """Answering each fold's training shares, or with costs, the cheapest constant."""
        return self._baseline

    @cached_property
    def _baseline(self) -> FoldCards:
        actual, decision = self.test.cards.actual, self.problem.decision
        return FoldCards(score_constant(actual, self.training_shares(), decision), decision)

    def training_shares(self) -> Floats:
        """(folds, classes)"""
        counts = np.array([fold.train_counts for fold in self.folds])
        return np.asarray(counts / counts.sum(axis=1, keepdims=True))

    def baseline_scores(self) -> Scores:
        scores = self._as_reported(self.baseline().scores())
        if not self.test.is_whole.any():  # A constant answer ranks nothing, whatever the folds.
            scores["roc_auc"] = scores["roc_auc"].model_copy(update={"value": 0.5})
        return scores

    def _as_reported(self, scores: Scores) -> Scores:
        if not self.problem.leaves_one_out:
            return scores
        pooled = {"basis": "pooled", "n_folds": len(self.problem.splits)}
        return {name: score.model_copy(update=pooled) for name, score in scores.items()}


def is_held_out_bias(roc_auc: float | None) -> bool:
    """Whether a leave-one-out AUC says more about the method than about the model.

    Leaving a row out makes its own class look rarer, so a model that has learned little ranks
    the rows backwards: the class shares alone score 0.
    """
    return roc_auc is not None and roc_auc < 0.5


def summarise(metric: MetricName, test: Scores, baseline: Scores) -> Summary:
    value, ci = test[metric].value, test[metric].ci
    return Summary(metric=metric, value=value, ci=ci, baseline=baseline[metric].value)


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


def per_class(total: Scorecard, classes: list[Label]) -> list[ClassScores]:
    return [
        ClassScores(
            label=label,
            support=support,
            precision=precision,
            recall=recall if support else None,
            f1=f1 if support else None,
        )
        for label, support, precision, recall, f1 in zip(
            classes, total.actual, *class_rates(total), strict=True
        )
    ]


def fold_rows(metrics: ByMetric) -> list[dict[MetricName, float | None]]:
    rows = np.array(list(metrics.values())).T.tolist()
    return [dict(zip(metrics, map(number, row), strict=True)) for row in rows]
