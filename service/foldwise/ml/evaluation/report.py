"""From the folds' scorecards to the metrics that a client reads."""

import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from foldwise.contract.base import Label
from foldwise.contract.jobs import JobRequest, Summary
from foldwise.contract.results import ClassScores, FoldScores, MetricName, Metrics, Score
from foldwise.ml.decision import Decision
from foldwise.ml.evaluation.fold import FoldResult
from foldwise.ml.evaluation.metrics import ROW_WISE, class_rates, compute_metrics, stack
from foldwise.ml.evaluation.problem import Problem
from foldwise.ml.evaluation.scorecard import Scorecard, score, score_constant
from foldwise.ml.preparation.features import Floats

ByMetric = dict[MetricName, Floats]
Scores = dict[MetricName, Score]


class FoldTable:
    """One model's metrics in each of a job's folds, and over all of them."""

    def __init__(self, problem: Problem, folds: Sequence[FoldResult]) -> None:
        self.folds = folds
        self._problem, self._positive = problem, problem.decision.positive
        self._cards = stack([fold.test for fold in folds])
        self.test = compute_metrics(self._cards, self._positive)
        self.train = compute_metrics(stack([fold.train for fold in folds]), self._positive)

    @cached_property
    def total(self) -> Scorecard:
        """The test scorecards added up. Its areas mean nothing."""
        return Scorecard(*np.sum(self._cards, axis=1))

    def test_scores(self) -> Scores:
        problem, scores = self._problem, _mean_scores(self.test)
        if problem.pools_metrics:
            parts = [fold.probabilities for fold in self.folds if fold.probabilities is not None]
            whole = score(
                problem.labels[problem.tested_rows], np.concatenate(parts), problem.decision
            )
            scores |= _pooled_scores(stack([whole]), self._positive, len(self.folds))
        return scores

    def train_scores(self) -> Scores:
        return _mean_scores(self.train)

    def baseline_scores(self) -> Scores:
        """Those of answering each fold's training shares."""
        decision = self._problem.decision
        counts = np.array([fold.train_counts for fold in self.folds])
        shares = counts / counts.sum(axis=1, keepdims=True)
        constant = score_constant(self._cards.actual, shares, decision)
        scores = _mean_scores(compute_metrics(constant, self._positive))
        if self._problem.pools_metrics:
            whole = _pool_constant(constant, shares, decision)
            scores |= _pooled_scores(whole, self._positive, len(self.folds))
        return scores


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
                features=request.features or [],
                fit_seconds=fold.fit_seconds,
            )
            for index, (fold, test, train) in enumerate(
                zip(folds, _by_fold(table.test), _by_fold(table.train), strict=True)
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


def _pooled_scores(whole: Scorecard, positive: int | None, n_folds: int) -> Scores:
    return {
        name: Score(value=number(values[0]), std=None, basis="pooled", n_folds=n_folds)
        for name, values in compute_metrics(whole, positive).items()
        if name not in ROW_WISE
    }


def _pool_constant(constant: Scorecard, shares: Floats, decision: Decision) -> Scorecard:
    # Ranked across folds, a fold's shares would betray which labels were held out of it and
    # give an AUC far below chance. The areas are those of a single constant answer.
    summed = Scorecard(*np.sum(constant, axis=1, keepdims=True))
    single = score_constant(summed.actual, shares[:1], decision)
    return summed._replace(roc_auc=single.roc_auc, average_precision=single.average_precision)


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


def _by_fold(metrics: ByMetric) -> list[dict[MetricName, float | None]]:
    rows = np.array(list(metrics.values())).T.tolist()
    return [dict(zip(metrics, map(number, row), strict=True)) for row in rows]
