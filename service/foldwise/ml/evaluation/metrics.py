"""Every metric, for all folds at once. NaN marks one that a fold's actual labels leave undefined.

What only the model's answers leave undefined, such as the precision of a class that it never
predicts, counts as 0: a model's worst folds are never dropped.
"""

from collections.abc import Sequence

import numpy as np

from foldwise.contract.results import MetricName
from foldwise.ml.compiled.layout import Floats
from foldwise.ml.decision import Decision
from foldwise.ml.evaluation.scorecard import Scorecard

ROW_WISE: tuple[MetricName, ...] = ("accuracy", "log_loss", "brier", "expected_cost")
"""Means over rows. The others need every class in a fold to mean what they should."""

AREAS: tuple[MetricName, ...] = ("roc_auc", "average_precision")
LOWER_IS_BETTER: tuple[MetricName, ...] = ("log_loss", "brier", "expected_cost")
OF_PROBABILITIES: tuple[MetricName, ...] = (*AREAS, "log_loss", "brier")
"""No threshold changes these."""

OF_COSTS: tuple[MetricName, ...] = ("cost_weighted_accuracy", "expected_cost")


def stack(cards: Sequence[Scorecard]) -> Scorecard:
    """One scorecard with a row for each of `cards`."""
    return Scorecard(*np.array(cards).transpose(1, 0, 2))


def class_rates(cards: Scorecard) -> tuple[Floats, Floats, Floats]:
    """Precision, recall and F1 of each class, or 0 where there is nothing to divide by."""
    return (
        cards.correct / np.maximum(cards.predicted, 1),
        cards.correct / np.maximum(cards.actual, 1),
        2 * cards.correct / np.maximum(cards.actual + cards.predicted, 1),
    )


@np.errstate(invalid="ignore", divide="ignore")
def compute_metrics(cards: Scorecard, decision: Decision) -> dict[MetricName, Floats]:
    """From stacked scorecards to each metric's value in each."""
    positive, size = decision.positive, cards.actual.sum(axis=1)
    is_present = cards.actual > 0
    n_present = is_present.sum(axis=1)

    def macro(by_class: Floats) -> Floats:
        return np.asarray(np.where(is_present, by_class, 0).sum(axis=1) / n_present)

    def headline(by_class: Floats) -> Floats:
        if positive is None:
            return macro(by_class)
        return np.where(is_present[:, positive], by_class[:, positive], np.nan)

    precision, recall, f1 = class_rates(cards)
    correct = cards.correct.sum(axis=1)
    by_chance = (cards.actual * cards.predicted).sum(axis=1)
    agreement = np.where(n_present > 1, correct * size - by_chance, np.nan)
    actual_spread = size**2 - (cards.actual**2).sum(axis=1)
    predicted_spread = size**2 - (cards.predicted**2).sum(axis=1)
    metrics: dict[MetricName, Floats] = {
        "accuracy": correct / size,
        "balanced_accuracy": macro(recall),
        "precision": headline(precision),
        "recall": headline(recall),
        "f1": headline(f1),
        "roc_auc": headline(cards.roc_auc),
        "average_precision": headline(cards.average_precision),
        "f1_macro": macro(f1),
        "f1_weighted": (f1 * cards.actual).sum(axis=1) / size,
        "mcc": agreement / np.sqrt(np.maximum(actual_spread * predicted_spread, 1)),
        "kappa": agreement / (size**2 - by_chance),
        "log_loss": cards.log_loss.sum(axis=1) / size,
        # As in scikit-learn, two classes count the error once and not once for each.
        "brier": cards.squared_error.sum(axis=1) / size / (1 if positive is None else 2),
    }
    if decision.costs is not None:
        stakes = decision.class_costs
        metrics["cost_weighted_accuracy"] = cards.correct @ stakes / (cards.actual @ stakes)
        metrics["expected_cost"] = cards.cost.sum(axis=1) / size
    return metrics


def merit(metric: MetricName, value: float | None) -> float:
    """Higher is better, undefined is worst, and rounding errors do not break a tie."""
    if value is None or np.isnan(value):
        return -np.inf
    return round(-value if metric in LOWER_IS_BETTER else value, 12)
