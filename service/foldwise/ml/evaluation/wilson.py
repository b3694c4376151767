"""Wilson's interval, carried to every metric. It needs no spread, so it holds where none shows."""

import math

import numpy as np

from foldwise.contract.results import MetricName
from foldwise.ml.compiled.layout import Floats
from foldwise.ml.decision import Decision
from foldwise.ml.evaluation.evidence import Evidence
from foldwise.ml.evaluation.metrics import class_rates
from foldwise.ml.evaluation.scorecard import Scorecard

Z = 1.959963984540054
Margins = tuple[float, float]
"""How far an interval reaches below a value, and above it."""


def wilson[Numbers: (float, Floats)](share: Numbers, size: Numbers) -> tuple[Numbers, Numbers]:
    """The margins of a share of `size` trials. With no trial, they reach 0 and 1."""
    shift = Z**2 * (0.5 - share)
    half = Z * (size * abs(share * (1 - share)) + Z**2 / 4) ** 0.5
    return (half - shift) / (size + Z**2), (half + shift) / (size + Z**2)


def reach(variance: float, size: float, room: float) -> float:
    """One margin of a mean of `size` values, none of which can be over `room` beyond it.

    It is the shift that would still pass as luck if unseen values at that limit caused it. For
    values of 0 or 1, that is Wilson's margin.
    """
    if room <= 0:
        return 0
    slope = Z**2 * (room - variance / room) / 2
    return (slope + math.sqrt(slope**2 + Z**2 * variance * (size + Z**2))) / (size + Z**2)


def rate_margins(
    total: Scorecard, ranked: Floats, evidence: Evidence, decision: Decision
) -> dict[MetricName, Margins]:
    """Around the pooled value of each metric that is not a mean loss.

    total: the test rows' sums, with each class's mean areas; ranked: each class's rows in the
    folds that have areas.
    """
    actual, n_rows = total.actual, float(total.actual.sum())
    precision, recall, f1 = class_rates(total)
    macro = (actual > 0) / np.count_nonzero(actual)
    luck = _weakness(float(recall @ macro), float(macro.max())) * evidence.tested_per_trained
    discount = max(evidence.discount, 1 + luck)
    units, n_units = evidence.units / discount, evidence.n_units / discount
    worth = np.where(actual > 0, units / np.maximum(actual, 1), n_units / n_rows)
    own = np.minimum(ranked, units)
    others = np.minimum(own.sum() - own, n_units)
    headline = macro if decision.positive is None else np.eye(2)[decision.positive]
    f1_rows = worth * (actual + total.predicted) / 2
    # Twice this many trials give a share the variance that F1 has. An error counts against two
    # classes, which at worst doubles the variance of their mean. Areas share their errors likewise.
    f1_size = f1_rows / (2 - f1)
    sharing = 2 if decision.positive is None else 1
    # How often a weak model answers one class swings most of all. In a mean, the swings cancel.
    steady = 1 if decision.positive is None else discount / (discount + 2.5 * luck)
    by_class: dict[MetricName, tuple[Floats, Floats, Floats]] = {
        "balanced_accuracy": (recall, units, macro),
        "precision": (precision, worth * total.predicted, headline),
        "recall": (recall, units * steady, headline),
        "f1": (f1, f1_size if sharing > 1 else f1_rows * steady, headline),
        "f1_macro": (f1, f1_size, macro),
        "f1_weighted": (f1, f1_size, actual / n_rows),
        "roc_auc": (
            total.roc_auc,
            2 * own * others / np.maximum(own + others, 1) / sharing,
            headline,
        ),
        "average_precision": (total.average_precision, own / sharing, headline),
    }
    shares, sizes, weights = np.array(list(by_class.values())).transpose(1, 0, 2)
    # Classes add up as independent errors do: Newcombe's square and add.
    below, above = np.sqrt(np.nansum((weights * wilson(shares, sizes)) ** 2, axis=2)).tolist()
    margins = dict(zip(by_class, zip(below, above, strict=True), strict=True))

    margins["accuracy"] = down, up = wilson(float(total.correct.sum()) / n_rows, n_units)
    if (beyond_chance := 1 - float(actual @ total.predicted) / n_rows**2) > 0:
        margins["kappa"] = margins["mcc"] = down / beyond_chance, up / beyond_chance
    if decision.costs is not None and (stakes := decision.class_costs) @ actual > 0:
        size = min(float((stakes @ units) ** 2 / (stakes**2 @ units)), n_units)
        share = (stakes @ total.correct) / (stakes @ actual)
        margins["cost_weighted_accuracy"] = wilson(float(share), size)
    return margins


def _weakness(balanced_accuracy: float, chance: float) -> float:
    """From 1 at chance to 0 halfway to perfect.

    A weak model follows the noise in its training rows. Folds share those, and so hide it.
    """
    return min(max(1 - 2 * (balanced_accuracy - chance) / max(1 - chance, 0.5), 0), 1)
