"""Curves over a job's test predictions, each class against the rest."""

from typing import Literal

from pydantic import Field

from foldwise.contract.base import Label, Response
from foldwise.contract.predictions import FoldChoice


class CurveOptions(FoldChoice):
    max_points: int = Field(
        default=512, ge=2, lt=2**31, description="Longer curves are thinned to this."
    )


class CalibrationOptions(CurveOptions):
    bins: int = Field(default=10, ge=1, le=1000, description="At most `max_points` are used.")
    strategy: Literal["uniform", "quantile"] = Field(
        default="uniform", description="Bins of equal width, or of about equally many rows."
    )


class RocCurve(Response):
    """One class against the rest, from (0, 0) to (1, 1). Empty if either side has no row."""

    label: Label
    auc: float | None = Field(description="Of all the chosen predictions, before thinning.")
    fpr: list[float]
    tpr: list[float]
    thresholds: list[float | None] = Field(description="Null at the start, where none passes.")


class RocCurves(Response):
    """A ROC curve for each class."""

    curves: list[RocCurve]


class PrecisionRecallCurve(Response):
    """One class against the rest, from recall 0 to 1. Empty if the class has no row."""

    label: Label
    average_precision: float | None = Field(description="Before thinning.")
    precision: list[float]
    recall: list[float]
    thresholds: list[float | None] = Field(description="Null at the start, where none passes.")


class PrecisionRecallCurves(Response):
    """A precision-recall curve for each class."""

    curves: list[PrecisionRecallCurve]


class LiftCurve(Response):
    """What is found by taking the likeliest rows first. Empty if the class has no row."""

    label: Label
    fraction: list[float] = Field(description="The share of all rows that is taken.")
    gain: list[float] = Field(description="The share of the class's rows that is among them.")
    lift: list[float] = Field(description="`gain` over `fraction`: 1 is no better than chance.")
    thresholds: list[float | None]


class LiftCurves(Response):
    """A lift curve for each class."""

    curves: list[LiftCurve]


class CalibrationCurve(Response):
    """One point for each bin of probabilities that has rows. The diagonal is perfect."""

    label: Label
    error: float = Field(description="The mean distance of the rows' bins from the diagonal.")
    predicted: list[float] = Field(description="The bin's mean probability of the class.")
    observed: list[float] = Field(description="The share of its rows that have the class.")
    counts: list[int]


class CalibrationCurves(Response):
    """A calibration curve for each class."""

    curves: list[CalibrationCurve]
