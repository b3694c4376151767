"""A finished job's scores and findings."""

from typing import Annotated, Any, Literal

from pydantic import Field, TypeAdapter

from foldwise.contract.base import Label, Notice, Response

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
    "cost_weighted_accuracy",
    "expected_cost",
]
Calibrated = Annotated[
    bool | None,
    Field(
        description="True after `calibration`. False where the probabilities are only scores "
        "made to add up to 1. Null where they are the learner's own estimates."
    ),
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
    ci_method: str | None = Field(default=None, description="How the 95% interval was made.")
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
    params: dict[str, Any] = Field(description="With a grid, those that this fold chose.")
    features: list[str] = Field(default=[], description="With `selection`, those that it chose.")
    threshold: float | None = None
    fit_seconds: float


class BootstrapEstimates(Response):
    """Four estimates of accuracy."""

    out_of_bag: float = Field(description="On rows never drawn. A little pessimistic.")
    whole_dataset: float = Field(description="On all rows, the drawn ones too. Optimistic.")
    point632: float = Field(description="0.632 of `out_of_bag` and 0.368 of the final model's own.")
    point632_plus: float = Field(description="The same, leaning less on a model that overfits.")


class Failure(Response):
    """Why a model could not be fitted, or scored."""

    code: str
    detail: str


class TunedCandidate(Response):
    """One point of a tuned grid."""

    params: dict[str, Any]
    score: float | None = Field(description="In the final model's inner splits. Optimistic.")
    n_chosen: int = Field(description="The folds that chose it.")
    error: Failure | None = None


class TuningReport(Response):
    """What tuning chose. The test scores include the cost of choosing."""

    metric: MetricName
    params: dict[str, Any] = Field(description="The final model's.")
    candidates: list[TunedCandidate] = Field(description="In the grid's order.")


class SelectedColumn(Response):
    """How often selection chose a column."""

    column: str
    n_chosen: int = Field(description="The folds that chose it.")
    frequency: float = Field(description="Their share of all folds.")
    in_model: bool = Field(description="Whether the final model has it.")


class RowCounts(Response):
    """The rows of a dataset that stored models were scored on, and why the others were not."""

    total: int
    scored: int
    seen_in_training: int | None = Field(
        description="Left out, unless `score_all_rows` is set. Null for a model of format 1."
    )
    missing_target: int
    unknown_label: int = Field(description="Of a class that no model of the job has.")


class BatchReport(Response):
    """What is kept beside a predict job's predictions."""

    classes: list[Label]
    unscored: Failure | None = Field(description="Why it has no metrics.")


class Metrics(Response):
    """Scores on rows that each model did not train on, and on rows that it did."""

    classes: list[Label]
    positive_label: Label | None
    threshold: float | None = Field(
        description="Two classes: the final model says positive from this probability."
    )
    test: dict[MetricName, Score]
    train: dict[MetricName, Score]
    baseline: dict[MetricName, Score] = Field(description="`majority` on the same folds.")
    per_class: list[ClassScores]
    folds: list[FoldScores] = Field(description="Empty for leave-one-out and predict jobs.")
    calibrated: Calibrated = None
    bootstrap: BootstrapEstimates | None = None
    tuning: TuningReport | None = None
    selection: list[SelectedColumn] | None = Field(
        default=None, description="Every column that was ever chosen, the most often first."
    )
    rows: RowCounts | None = Field(default=None, description="Of a predict job.")


class Finding(Notice):
    """Something about the data or the result that a careful analyst would point out."""

    severity: Literal["info", "warning"]


FINDINGS = TypeAdapter(list[Finding])
