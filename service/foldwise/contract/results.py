"""What a finished job has to show."""

from typing import Annotated, Any, Literal

from pydantic import Field, TypeAdapter

from foldwise.contract.base import Label, Notice, Paging, Request, Response, Threshold

MetricName = Literal[
    "accuracy",
    "balanced_accuracy",
    "precision",
    "recall",
    "f1",
    "roc_auc",
    "average_precision",
    "f1_macro",
    "f1_weighted",
    "mcc",
    "kappa",
    "log_loss",
    "brier",
]
Optimistic = Annotated[
    bool,
    Field(description="The best of several scores on the same rows, which owes a part to luck."),
]


class Score(Response):
    """One metric over a job's folds."""

    value: float | None
    std: float | None = Field(description="Sample standard deviation over the folds.")
    ci: tuple[float, float] | None = Field(default=None, description="Null where none is known.")
    basis: Literal["folds", "pooled"] = Field(
        description="`folds` is their mean; `pooled` scores all predictions as one set."
    )
    n_folds: int = Field(description="The folds that count towards the value.")


class ClassScores(Response):
    """One class against the rest, over all test predictions."""

    label: Label
    support: int
    precision: float
    recall: float | None
    f1: float | None


class FoldScores(Response):
    """One fold. A metric that its actual labels leave undefined is null."""

    fold: int
    n_train: int
    n_test: int
    test: dict[MetricName, float | None]
    train: dict[MetricName, float | None]
    params: dict[str, Any]
    features: list[str] = Field(default=[], description="Empty where it used all of the job's.")
    fit_seconds: float


class Metrics(Response):
    """Scores on rows that each model did not train on, and on rows that it did."""

    classes: list[Label]
    positive_label: Label | None
    threshold: float | None = Field(description="Two classes: positive from this probability.")
    test: dict[MetricName, Score]
    train: dict[MetricName, Score]
    baseline: dict[MetricName, Score] = Field(description="`majority` on the same folds.")
    per_class: list[ClassScores]
    folds: list[FoldScores]


class Failure(Response):
    """Why a model could not be fitted."""

    code: str
    detail: str


class Candidate(Response):
    """One point of a sweep's grid."""

    rank: int = Field(description="From 1, by the job's `metric`. Those that failed come last.")
    index: int = Field(description="Its place in the grid, the last param changing fastest.")
    learner: str
    params: dict[str, Any]
    test: dict[MetricName, Score] = {}
    train: dict[MetricName, Score] = {}
    fit_seconds: float | None = Field(
        default=None, description="To fit and predict one fold. Shared work is divided equally."
    )
    fpr: float | None = Field(default=None, description="Two classes: over all test predictions.")
    tpr: float | None = None
    optimistic: Optimistic = False
    error: Failure | None = None


class FoldChoice(Request):
    """Which test predictions to use."""

    fold: int | None = Field(
        default=None, ge=0, lt=2**31, description="One fold, from 0. Default: all."
    )


class MatrixOptions(FoldChoice):
    threshold: Threshold = None


class CurveOptions(FoldChoice):
    max_points: int = Field(
        default=512, ge=2, lt=2**31, description="Longer curves are thinned to this."
    )


class ConfusionMatrix(Response):
    """Test predictions, counted by actual class (rows) and predicted class (columns)."""

    classes: list[Label]
    counts: list[list[int]]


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


class OutOfFoldPrediction(Response):
    """A row as predicted by a model that did not train on it."""

    row: int = Field(description="Counts the tested dataset's rows from 0.")
    fold: int
    actual: Label
    label: Label
    probabilities: list[float] = Field(description="In the order of the job's `classes`.")
    id: Any = Field(default=None, description="The cell of the job's `id_column`.")
    columns: dict[str, Any] = Field(default={}, description="The cells of `keep_columns`.")


class PredictionPaging(Paging):
    """Which predictions to return, and in what form."""

    format: Literal["json", "csv", "parquet"] = Field(
        default="json", description="`csv` and `parquet` give all of them as one file."
    )


class Finding(Notice):
    """Something about the data or the result that a careful analyst would point out."""

    severity: Literal["info", "warning"]


FINDINGS = TypeAdapter(list[Finding])
CANDIDATES = TypeAdapter(list[Candidate])
