"""What a sweep or a comparison has to show."""

from typing import Any, Literal

from pydantic import Field, TypeAdapter

from foldwise.contract.base import Response
from foldwise.contract.results import Failure, MetricName, Optimistic, RowCounts, Score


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


COMPARISONS = TypeAdapter(list[Comparison])
CANDIDATES = TypeAdapter(list[Candidate])
