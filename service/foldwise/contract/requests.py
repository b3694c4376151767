"""What every job request has, and the jobs that train and score learners."""

from typing import Annotated, Literal

from pydantic import Field

from foldwise.contract.base import Label, Request
from foldwise.contract.datasets import ColumnType
from foldwise.contract.evaluation import Evaluation, Fraction, KFold
from foldwise.contract.learners import LearnerChoice
from foldwise.contract.procedure import CalibrationMethod, Cost, Selection, Tuning, Weight
from foldwise.contract.projection import Projection
from foldwise.contract.results import MetricName
from foldwise.contract.webhooks import Webhook


class AnyJob(Request):
    """What every kind of job takes."""

    kind: str
    name: str | None = Field(default=None, max_length=200, description="For your own use.")
    dataset_id: str
    id_column: str | None = Field(
        default=None,
        description="Returned beside each row's result as `id`. Default: the sole identifier.",
    )
    keep_columns: list[str] = Field(
        default=[], description="Returned beside each row's result as `columns`."
    )
    seed: int = Field(default=0, ge=0, lt=2**63, description="The same seed, the same numbers.")
    time_limit_seconds: float | None = Field(
        default=None, gt=0, description="Default, and at most: the service's limit."
    )
    memory_limit_mb: int | None = Field(
        default=None, gt=0, lt=2**63, description="Default, and at most: the worker's limit."
    )
    webhook: Webhook | None = None

    @property
    def shown_columns(self) -> list[str]:
        """The columns that are stored beside each row's result: the id, then the kept ones."""
        return [*([] if self.id_column is None else [self.id_column]), *self.keep_columns]


class LearningJob(AnyJob):
    """A job that learns from some of a table's columns."""

    features: list[str] | None = Field(
        default=None,
        description="Default: every column but the target, the id, other identifiers, text, "
        "and any that `evaluation` names.",
    )
    exclude: list[str] = Field(default=[], description="Columns to leave out of the features.")
    types: dict[str, ColumnType] = Field(default={}, description="Overrides for this job.")


class Experiment(LearningJob):
    """A job that scores a way of learning on rows that it did not learn from."""

    target: str = Field(description="The column of classes. Rows without one are left out.")
    evaluation: Evaluation = KFold()
    positive_label: Label | float | None = Field(
        default=None,
        description="Of two classes, the one to detect. Default: the true side of a pair such "
        "as 0/1 or no/yes, else the rarer class.",
    )
    metric: MetricName | None = Field(
        default=None,
        description="What tuning, selection and ranking optimise. Default: `expected_cost` with "
        "costs; `balanced_accuracy` with `class_weight`, `priors` or a tuned threshold, or when "
        "the rarer of two classes is under 20%; else `accuracy`.",
    )
    tuning: Tuning | None = None
    selection: Selection | None = Field(default=None, description="Done inside each fold.")
    projection: Projection | None = Field(
        default=None, description="Fitted inside each fold. The learner sees only its components."
    )
    class_weight: Literal["balanced"] | dict[str, Weight] | None = Field(
        default=None, description="`balanced`, or a weight for each label; 1 for one left out."
    )
    cost_matrix: dict[str, dict[str, Cost]] | None = Field(
        default=None,
        description="`{actual: {predicted: cost}}`. A cell left out is 0 on the diagonal and 1 "
        "off it. Each row then gets the label of the least expected cost.",
    )
    class_costs: dict[str, Annotated[Cost, Field(ge=0)]] | None = Field(
        default=None, description="`{actual: cost}` for each of that class's errors; else 1."
    )
    calibration: CalibrationMethod | None = Field(
        default=None,
        description="Fitted to predictions from the inner splits. Default: `none`, but with "
        "costs `isotonic`, or `sigmoid` where a class has few rows.",
    )
    threshold: Annotated[float, Field(ge=0, le=1)] | Literal["tune"] | None = Field(
        default=None,
        description="Two classes: positive from this probability, or from the one that is best "
        "for `metric` on the inner splits. Default: 0.5, or what the costs imply.",
    )
    train_score_rows: Annotated[int, Field(ge=0, lt=2**63)] | Literal["all"] = Field(
        default=1000, description="Training rows scored per fold, drawn with the seed."
    )

    @property
    def has_costs(self) -> bool:
        return self.cost_matrix is not None or self.class_costs is not None


class TrainJob(Experiment):
    """Evaluate the whole procedure, then fit it on all rows. A grid is tuned inside each fold."""

    kind: Literal["train"] = "train"
    learner: LearnerChoice


class SweepJob(Experiment):
    """Score each point of a grid, or each training fraction, without nesting. It has no model."""

    kind: Literal["sweep"]
    learner: LearnerChoice
    train_fractions: Annotated[list[Fraction], Field(min_length=1)] | None = Field(
        default=None, description="In place of a grid: score each by repeated holdout."
    )


class CompareJob(Experiment):
    """Train several learners on the same folds, rank them, and test each pair."""

    kind: Literal["compare"]
    learners: Annotated[list[LearnerChoice], Field(min_length=2, max_length=50)] | None = Field(
        default=None, description="Default: a line-up that suits the table's size."
    )
