"""What a client asks of a job, and what it is told about one."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import Field

from foldwise.contract.base import Label, Paging, Request, Response
from foldwise.contract.datasets import ColumnType
from foldwise.contract.evaluation import Evaluation, KFold
from foldwise.contract.learners import LearnerChoice
from foldwise.contract.results import Failure, MetricName, Optimistic

JobKind = Literal["train", "sweep"]
JobStatus = Literal["queued", "running", "succeeded", "failed", "cancelled"]
ACTIVE: tuple[JobStatus, ...] = ("queued", "running")


class JobRequest(Request):
    """What to learn, from which rows, and how to score it."""

    kind: JobKind = Field(
        default="train",
        description="`train` evaluates, then fits on all rows. `sweep` scores each point of "
        "`learner.grid` on the same folds, and makes no model.",
    )
    name: str | None = Field(default=None, max_length=200, description="For your own use.")
    dataset_id: str
    target: str = Field(description="The column of classes. Rows without one are left out.")
    learner: LearnerChoice
    evaluation: Evaluation = KFold()
    features: list[str] | None = Field(
        default=None,
        description="Default: every column but the target, the id, other identifiers, text, "
        "and any that `evaluation` names.",
    )
    exclude: list[str] = Field(default=[], description="Columns to leave out of the features.")
    types: dict[str, ColumnType] = Field(default={}, description="Overrides for this job.")
    id_column: str | None = Field(
        default=None,
        description="Returned beside each prediction as `id`. Default: the sole identifier.",
    )
    keep_columns: list[str] = Field(
        default=[], description="Returned beside each prediction as `columns`."
    )
    positive_label: Label | float | None = Field(
        default=None,
        description="Of two classes, the one to detect. Default: the true side of a pair such "
        "as 0/1 or no/yes, else the rarer class.",
    )
    metric: MetricName | None = Field(
        default=None,
        description="The headline metric, which a sweep ranks by. Default: `balanced_accuracy` "
        "with `priors`, or when the rarer of two classes is under 20%; else `accuracy`.",
    )
    train_score_rows: Annotated[int, Field(ge=0, lt=2**63)] | Literal["all"] = Field(
        default=1000, description="Training rows scored per fold, drawn with the seed."
    )
    seed: int = Field(default=0, ge=0, lt=2**63, description="The same seed, the same numbers.")
    time_limit_seconds: float | None = Field(
        default=None, gt=0, description="Default, and at most: the service's limit."
    )
    memory_limit_mb: int | None = Field(
        default=None, gt=0, lt=2**63, description="Default, and at most: the worker's limit."
    )


class Progress(Response):
    """How far a job has come, in models fitted."""

    done: int
    total: int
    stage: str = Field(
        description="`queued`, `preparing`, `compiling`, `training`, `storing` or `finished`."
    )


class JobError(Failure):
    """Why a job failed."""


class Summary(Response):
    """The headline test score."""

    metric: MetricName
    value: float | None
    ci: tuple[float, float] | None = Field(default=None, description="Null where none is known.")
    baseline: float | None = Field(description="The score of always answering the class shares.")
    optimistic: Optimistic = False


class Job(Response):
    """A job and its state."""

    id: str
    kind: JobKind
    status: JobStatus
    request: JobRequest = Field(description="With every default filled in.")
    progress: Progress
    attempt: int = Field(description="Times that a worker has taken the job up.")
    error: JobError | None
    model_id: str | None
    summary: Summary | None
    created_at: datetime
    started_at: datetime | None
    finished_at: datetime | None


class Waiting(Request):
    """How long a call may hold its answer back."""

    wait: float = Field(
        default=0,
        ge=0,
        le=86_400,
        description="Answer as soon as the job ends, or after this many seconds.",
        json_schema_extra={"example": 60},
    )


class JobFilter(Paging):
    """Which jobs to list."""

    status: JobStatus | None = None
    kind: JobKind | None = None
    dataset_id: str | None = Field(default=None, pattern=r"^\w{1,64}$")
