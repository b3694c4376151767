"""From the folds' scorecards to the metrics that a client reads."""

import math
from collections.abc import Sequence

import numpy as np

from foldwise.contract.base import Label
from foldwise.contract.jobs import JobRequest, Summary
from foldwise.contract.results import ClassScores, FoldScores, MetricName, Metrics, Score
from foldwise.ml.compiled.layout import Floats
from foldwise.ml.evaluation.fold import FoldResult
from foldwise.ml.evaluation.metrics import AREAS, ROW_WISE, class_rates, compute_metrics, stack
from foldwise.ml.evaluation.problem import Problem
from foldwise.ml.evaluation.scorecard import Scorecard, score_constant

ByMetric = dict[MetricName, Floats]
Scores = dict[MetricName, Score]


class FoldTable:
    """One model's metrics in each of a job's folds, and over all of them."""

    def __init__(self, problem: Problem, folds: Sequence[FoldResult]) -> None:
        self.folds = folds
        self._decision = problem.decision
        self._cards = stack([fold.test for fold in folds])
        is_present = self._cards.actual > 0
        self._is_whole = (is_present == is_present.any(axis=0)).all(axis=1)
        """For each fold, whether it has every class that any fold has."""
        self.total = Scorecard(*np.sum(self._cards, axis=1))
        """The test scorecards added up. Its areas mean nothing."""
        self.test = self._by_fold(self._cards)
        self.train = compute_metrics(stack([fold.train for fold in folds]), self._decision.positive)

    def test_scores(self) -> Scores:
        return _mean_scores(self.test) | self._pooled(self._cards)

    def train_scores(self) -> Scores:
        return _mean_scores(self.train)

    def baseline_scores(self) -> Scores:
        """Those of answering each fold's training shares."""
        counts = np.array([fold.train_counts for fold in self.folds])
        shares = counts / counts.sum(axis=1, keepdims=True)
        constant = score_constant(self._cards.actual, shares, self._decision)
        scores = _mean_scores(self._by_fold(constant)) | self._pooled(constant)
        if not self._is_whole.any():  # A constant answer ranks nothing, whatever the folds.
            scores["roc_auc"] = scores["roc_auc"].model_copy(update={"value": 0.5})
        return scores

    def _by_fold(self, cards: Scorecard) -> ByMetric:
        # Areas are never pooled. Different folds' scores do not rank together: a fold's class
        # shares betray which labels were held out, which puts a rare class's AUC far below 0.5.
        metrics = compute_metrics(cards, self._decision.positive)
        return metrics | {name: np.where(self._is_whole, metrics[name], np.nan) for name in AREAS}

    def _pooled(self, cards: Scorecard) -> Scores:
        """A mean over folds that lack a class would hide the errors on it, or the false alarms."""
        if self._is_whole.all():
            return {}
        whole = Scorecard(*np.sum(cards, axis=1, keepdims=True))
        return {
            name: Score(value=number(values[0]), std=None, basis="pooled", n_folds=len(self.folds))
            for name, values in compute_metrics(whole, self._decision.positive).items()
            if name not in (*ROW_WISE, *AREAS)
        }


def report_metrics(request: JobRequest, problem: Problem, folds: Sequence[FoldResult]) -> Metrics:
    table = FoldTable(problem, folds)
    classes, positive = problem.target.classes, problem.decision.positive
    return Metrics(
        classes=classes,
        positive_label=None if positive is None else classes[positive],
        threshold=problem.decision.threshold,
        test=table.test_scores(),
        train=table.train_scores(),
        baseline=table.baseline_scores(),
        per_class=_per_class(table.total, classes),
        folds=[
            FoldScores(
                fold=index,
                n_train=fold.train_counts.sum(),
                n_test=fold.test.actual.sum(),
                test=test,
                train=train,
                params=request.learner.params,
                fit_seconds=fold.fit_seconds,
            )
            for index, (fold, test, train) in enumerate(
                zip(folds, _rows(table.test), _rows(table.train), strict=True)
            )
        ],
    )


def summarise(request: JobRequest, test: Scores, baseline: Scores) -> Summary:
    metric = request.metric or "accuracy"
    value, ci = test[metric].value, test[metric].ci
    return Summary(metric=metric, value=value, ci=ci, baseline=baseline[metric].value)


def number(value: float) -> float | None:
    """A value for JSON, where undefined is null."""
    return None if math.isnan(value) else float(value)


def _mean_scores(metrics: ByMetric) -> Scores:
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


def _per_class(total: Scorecard, classes: list[Label]) -> list[ClassScores]:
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


def _rows(metrics: ByMetric) -> list[dict[MetricName, float | None]]:
    rows = np.array(list(metrics.values())).T.tolist()
    return [dict(zip(metrics, map(number, row), strict=True)) for row in rows]
