"""Whether one procedure's lead over another, on the same folds, is more than luck."""

import itertools
from collections.abc import Mapping

import numpy as np

from foldwise.contract.results import Comparison, MetricName
from foldwise.ml.evaluation.metrics import merit
from foldwise.ml.evaluation.report import FoldTable, number


def compare_pairs(tables: Mapping[str, FoldTable], metric: MetricName) -> list[Comparison]:
    """Every pair, in the order given, by Nadeau and Bengio's test with Holm's adjustment."""
    pairs = list(itertools.combinations(tables, 2))
    tests = np.array([_test(tables[a], tables[b], metric) for a, b in pairs]).reshape(-1, 3)
    order, adjusted = np.argsort(tests[:, 2]), np.empty(len(pairs))
    adjusted[order] = np.maximum.accumulate(tests[order, 2] * np.arange(len(pairs), 0, -1))
    return [
        Comparison(
            a=a,
            b=b,
            metric=metric,
            difference=number(mean),
            ci=None if np.isnan(margin) else (mean - margin, mean + margin),
            p_value=number(p_value),
            verdict="undecided"
            if not p_value < 0.05
            else "better"
            if merit(metric, mean) > 0
            else "worse",
        )
        for (a, b), (mean, margin, _), p_value in zip(
            pairs, tests, np.minimum(adjusted, 1), strict=True
        )
    ]


@np.errstate(invalid="ignore", divide="ignore")
def _test(a: FoldTable, b: FoldTable, metric: MetricName) -> tuple[float, float, float]:
    from scipy.special import stdtr, stdtrit

    gaps = a.test.by_fold[metric] - b.test.by_fold[metric]
    mean, freedom = gaps.mean(), len(gaps) - 1
    overlap = a.test.total.actual.sum() / sum(fold.train_counts.sum() for fold in a.folds)
    error = np.sqrt(((gaps - mean) ** 2).sum() / freedom * (1 / len(gaps) + overlap))
    p_value = 2 * stdtr(freedom, -abs(mean) / error) if gaps.any() else 1.0
    return mean, stdtrit(freedom, 0.975) * error, p_value
