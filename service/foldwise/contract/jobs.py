"""What a client asks of a job, and what it is told about one."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, Field

from foldwise.contract.applying import CompareModelsJob, PredictJob
from foldwise.contract.base import Paging, Request, Response
from foldwise.contract.mapping import ClusterJob, ProjectJob
from foldwise.contract.requests import CompareJob, SweepJob, TrainJob
from foldwise.contract.results import Failure, MetricName, Optimistic
from foldwise.contract.validation import validated

JobKind = Literal["train", "sweep", "compare", "predict", "cluster", "project"]
JobRequest = (
    TrainJob | SweepJob | CompareJob | CompareModelsJob | PredictJob | ClusterJob | ProjectJob
)
JobStatus = Literal["queued", "running", "succeeded", "failed", "cancelled"]
ACTIVE: tuple[JobStatus, ...] = ("queued", "running")

_SHAPES: dict[JobKind, type[JobRequest]] = {
    "train": TrainJob,
    "sweep": SweepJob,
    "compare": CompareJob,
    "cluster": ClusterJob,
    "project": ProjectJob,
    "predict": PredictJob,
}


class _OfAKind(BaseModel):
    kind: JobKind = "train"


def read_request(data: object) -> JobRequest:
    """Parsed JSON as a request of the kind that it names, or a refusal."""
    shape = _SHAPES[validated(_OfAKind, data).kind]
    if shape is CompareJob and isinstance(data, dict) and "models" in data:
        shape = CompareModelsJob
    request: JobRequest = validated(shape, data)
    return request


class Progress(Response):
    """How far a job has come, in folds done for each candidate and final fits, or in rows."""

    done: int
    total: int
    stage: str = Field(
        description="`queued`, `preparing`, `waiting_for_cluster`, `compiling`, `training`, "
        "`predicting`, `storing` or `finished`."
    )
    seconds_left: float | None = Field(
        default=None, description="At the pace so far. Null until there is a pace to go by."
    )


class JobState(Response):
    """What a `progress` event holds."""

    status: JobStatus
    progress: Progress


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
    # Not `\w`, whose Unicode tables take 30 ms to compile at each start.
    dataset_id: str | None = Field(default=None, pattern=r"^[A-Za-z0-9_]{1,64}$")
