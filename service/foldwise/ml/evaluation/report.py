"""Scores in the shapes that a client reads: the summary, by class and by fold."""

import numpy as np

from foldwise.contract.base import Label
from foldwise.contract.jobs import Summary
from foldwise.contract.results import ClassScores, MetricName
from foldwise.ml.evaluation.fold_cards import ByMetric, Scores, number
from foldwise.ml.evaluation.metrics import class_rates
from foldwise.ml.evaluation.scorecard import Scorecard


def summarise(metric: MetricName, test: Scores, baseline: Scores) -> Summary:
    value, ci = test[metric].value, test[metric].ci
    return Summary(metric=metric, value=value, ci=ci, baseline=baseline[metric].value)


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
