"""From the folds' scorecards to the metrics that a client reads."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from foldwise.contract.base import Label
from foldwise.contract.jobs import JobRequest
from foldwise.contract.results import ClassScores, FoldScores, MetricName, Metrics, Score
from foldwise.ml.compiled.layout import Integers
from foldwise.ml.decision import Decision
from foldwise.ml.evaluation.metrics import ROW_WISE, class_rates, compute_metrics, stack
from foldwise.ml.evaluation.predictions import OutOfFold
from foldwise.ml.evaluation.scorecard import Scorecard, score, score_constant
from foldwise.ml.preparation.features import Floats

ByMetric = dict[MetricName, Floats]


@dataclass(frozen=True)
class FoldResult:
    """What is kept of one fold, beside its predictions."""

    test: Scorecard
    train: Scorecard
    train_counts: Integers
    fit_seconds: float


def report_metrics(
    request: JobRequest,
    folds: Sequence[FoldResult],
    tested: OutOfFold,
    classes: list[Label],
    decision: Decision,
    pool: bool,
) -> Metrics:
    """With `pool`, class-wise test metrics come from all predictions as one set."""
    positive = decision.positive
    cards = stack([fold.test for fold in folds])
    train_counts = np.array([fold.train_counts for fold in folds])
    shares = train_counts / train_counts.sum(axis=1, keepdims=True)
    constant = score_constant(cards.actual, shares, decision)

    test = compute_metrics(cards, positive)
    train = compute_metrics(stack([fold.train for fold in folds]), positive)
    test_scores = _mean_scores(test)
    baseline = _mean_scores(compute_metrics(constant, positive))
    if pool:
        whole = stack([score(tested.actual, tested.probabilities, decision)])
        test_scores |= _pooled_scores(whole, positive, len(folds))
        baseline |= _pooled_scores(_pool_constant(constant, shares, decision), positive, len(folds))
    return Metrics(
        classes=classes,
        positive_label=None if positive is None else classes[positive],
        threshold=decision.threshold,
        test=test_scores,
        train=_mean_scores(train),
        baseline=baseline,
        per_class=_per_class(Scorecard(*np.sum(cards, axis=1)), classes),
        folds=[
            FoldScores(
                fold=index,
                n_train=fold.train_counts.sum(),
                n_test=fold.test.actual.sum(),
                test=fold_test,
                train=fold_train,
                params=request.learner.params,
                features=request.features or [],
                fit_seconds=fold.fit_seconds,
            )
            for index, (fold, fold_test, fold_train) in enumerate(
                zip(folds, _by_fold(test), _by_fold(train), strict=True)
            )
        ],
    )


def number(value: float) -> float | None:
    """A value for JSON, where undefined is null."""
    return None if math.isnan(value) else float(value)


def _mean_scores(metrics: ByMetric) -> dict[MetricName, Score]:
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


def _pooled_scores(whole: Scorecard, positive: int | None, n_folds: int) -> dict[MetricName, Score]:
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
