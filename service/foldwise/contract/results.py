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


class Candidate(Response):
    """One point of a sweep, or one entrant of a comparison."""

    rank: int = Field(description="From 1, by the job's `metric`. Those that failed come last.")
    index: int = Field(
        description="Its place in the request; in a grid, the last param changes fastest."
    )
    name: str | None = Field(default=None, description="In a comparison: what `a` and `b` call it.")
    learner: str
    params: dict[str, Any]
    train_fraction: float | None = None
    test: dict[MetricName, Score] = {}
    train: dict[MetricName, Score] = {}
    fit_seconds: float | None = Field(
        default=None,
        description="For one fold. In a sweep it includes predicting, and shared work is divided.",
    )
    predict_seconds: float | None = Field(default=None, description="In a comparison: 1,000 rows.")
    model_size_bytes: int | None = None
    job_id: str | None = Field(default=None, description="In a comparison: its own train job.")
    model_id: str | None = None
    rows: RowCounts | None = Field(default=None, description="In a comparison of stored models.")
    fpr: float | None = Field(default=None, description="Two classes: over all test predictions.")
    tpr: float | None = None
    optimistic: Optimistic = False
    error: Failure | None = None


class Comparison(Response):
    """Two candidates, tested on the same rows."""

    a: str = Field(description="The `name` of the one that ranks higher.")
    b: str
    metric: MetricName
    difference: float | None = Field(description="The score of `a` less that of `b`.")
    ci: tuple[float, float] | None = Field(description="95%, for this pair on its own.")
    p_value: float | None = Field(description="With Holm's adjustment for all the pairs.")
    verdict: Literal["better", "worse", "undecided"] = Field(description="Of `a`, at p < 0.05.")


class FoldChoice(Request):
    """Which test predictions to use."""

    fold: int | None = Field(
        default=None, ge=0, lt=2**31, description="One fold, from 0. Default: all."
    )


class MatrixOptions(FoldChoice):
    threshold: Threshold = None


class ConfusionMatrix(Response):
    """Test predictions, counted by actual class (rows) and predicted class (columns)."""

    classes: list[Label]
    counts: list[list[int]]
    threshold: float | None = Field(
        description="The one asked for, or the final model's. If it was tuned and none is asked "
        "for, each fold is counted at its own."
    )


class OutOfFoldPrediction(Response):
    """A row as predicted by a model that did not train on it, or by a predict job's model."""

    row: int = Field(description="Counts the tested dataset's rows from 0.")
    fold: int | None = Field(
        description="Null for a predict job, and for a bootstrap, whose repeats are averaged."
    )
    actual: Label | None = Field(description="Null where a predict job's row has none.")
    label: Label
    probabilities: list[float] = Field(description="In the order of the job's `classes`.")
    scored: bool = Field(default=True, description="Whether it counts towards the metrics.")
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
COMPARISONS = TypeAdapter(list[Comparison])
CANDIDATES = TypeAdapter(list[Candidate])
