"""Curves, and the confusion matrix, from stored predictions."""

from collections.abc import Sequence

import numpy as np

from foldwise.contract.base import Label
from foldwise.contract.curves import CalibrationCurve, LiftCurve, PrecisionRecallCurve, RocCurve
from foldwise.ml.compiled.layout import Floats, Integers
from foldwise.ml.evaluation.fold_cards import number
from foldwise.ml.evaluation.predictions import OutOfFold
from foldwise.ml.evaluation.scorecard import areas

Points = tuple[list[float], list[float], list[float | None]]


def confusion_counts(actual: Integers, predicted: Integers, n_classes: int) -> Integers:
    """(actual, predicted)."""
    cells = np.bincount(actual * n_classes + predicted, minlength=n_classes**2)
    return cells.reshape(n_classes, n_classes)


def roc_curves(tested: OutOfFold, classes: Sequence[Label], max_points: int) -> list[RocCurve]:
    """Each class against the rest."""
    roc_auc, _ = areas(tested.actual, tested.probabilities)
    curves = []
    for place, label in enumerate(classes):
        points: Points = [], [], []
        if not np.isnan(roc_auc[place]):
            cuts, hits, false_alarms = _passing(tested, place)
            points = _thin(false_alarms / false_alarms[-1], hits / hits[-1], cuts, max_points)
        fpr, tpr, thresholds = points
        auc = number(roc_auc[place])
        curves.append(RocCurve(label=label, auc=auc, fpr=fpr, tpr=tpr, thresholds=thresholds))
    return curves


def precision_recall_curves(
    tested: OutOfFold, classes: Sequence[Label], max_points: int
) -> list[PrecisionRecallCurve]:
    """Each class against the rest. Where nothing passes yet, precision is drawn as 1."""
    _, average_precision = areas(tested.actual, tested.probabilities)
    curves = []
    for place, label in enumerate(classes):
        points: Points = [], [], []
        if not np.isnan(average_precision[place]):
            cuts, hits, false_alarms = _passing(tested, place)
            rates = np.r_[1.0, hits[1:] / (hits + false_alarms)[1:]]
            points = _thin(hits / hits[-1], rates, cuts, max_points)
        recall, precision, thresholds = points
        curves.append(
            PrecisionRecallCurve(
                label=label,
                average_precision=number(average_precision[place]),
                precision=precision,
                recall=recall,
                thresholds=thresholds,
            )
        )
    return curves


def lift_curves(tested: OutOfFold, classes: Sequence[Label], max_points: int) -> list[LiftCurve]:
    """Each class against the rest, from the likeliest rows to all of them."""
    curves = []
    for place, label in enumerate(classes):
        cuts, hits, false_alarms = _passing(tested, place)
        points: Points = [], [], []
        if hits[-1]:
            taken = (hits + false_alarms) / len(tested.actual)
            points = _thin(taken[1:], hits[1:] / hits[-1], cuts[1:], max_points)
        fraction, gain, thresholds = points
        lift = np.divide(gain, fraction).tolist()
        curves.append(
            LiftCurve(label=label, fraction=fraction, gain=gain, lift=lift, thresholds=thresholds)
        )
    return curves


def calibration_curves(
    tested: OutOfFold, classes: Sequence[Label], n_bins: int, by_quantile: bool
) -> list[CalibrationCurve]:
    """Each class against the rest. A bin includes its upper edge."""
    curves, marks = [], np.linspace(0, 1, n_bins + 1)[1:-1]
    for place, label in enumerate(classes):
        scores = tested.probabilities[:, place]
        bins = np.searchsorted(np.quantile(scores, marks) if by_quantile else marks, scores)
        sums = np.array(
            [np.bincount(bins, weights) for weights in (None, scores, tested.actual == place)]
        )
        counts, predicted, observed = sums[:, sums[0] > 0]
        curves.append(
            CalibrationCurve(
                label=label,
                error=np.abs(predicted - observed).sum() / len(scores),
                predicted=(predicted / counts).tolist(),
                observed=(observed / counts).tolist(),
                counts=counts.tolist(),
            )
        )
    return curves


def _passing(tested: OutOfFold, place: int) -> tuple[Floats, Integers, Integers]:
    """Falling thresholds, and the rows of the class and of the rest that pass each."""
    scores = tested.probabilities[:, place]
    distinct, counts = np.unique(scores, return_counts=True)
    own = np.sort(scores[tested.actual == place])
    hits = np.r_[0, len(own) - own.searchsorted(distinct)[::-1]]
    return np.r_[np.nan, distinct[::-1]], hits, np.r_[0, np.cumsum(counts[::-1])] - hits


def _thin(x: Floats, y: Floats, thresholds: Floats, max_points: int) -> Points:
    """At most `max_points` of the points, both ends included, evenly spaced along the curve."""
    if len(x) > max_points:
        travelled = np.r_[0, np.cumsum(np.abs(np.diff(x)) + np.abs(np.diff(y)))]
        marks = np.linspace(0, travelled[-1], max_points)[:-1]
        kept = np.unique(np.r_[travelled.searchsorted(marks), len(x) - 1])
        x, y, thresholds = x[kept], y[kept], thresholds[kept]
    return x.tolist(), y.tolist(), [number(value) for value in thresholds.tolist()]
