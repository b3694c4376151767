"""The steps around a learner, each of which learns from a fold's training rows alone."""

from typing import Annotated, Literal

from pydantic import Field

from foldwise.contract.base import Request
from foldwise.contract.evaluation import INNER_FOLDS, InnerEvaluation, KFold

Criterion = Literal["gini", "entropy", "fisher"]
Bins = Annotated[int, Field(ge=2, le=1000, description="Quantile bins for a numeric column.")]
Weight = Annotated[float, Field(ge=1e-9, le=1e9)]
Cost = Annotated[float, Field(ge=-1e12, le=1e12)]
CalibrationMethod = Literal["sigmoid", "isotonic", "none"]


class Tuning(Request):
    """How choices are made inside each fold's training rows."""

    evaluation: InnerEvaluation = Field(
        default=KFold(folds=INNER_FOLDS),
        description="The inner splits: for a `grid`, a wrapper, calibration and a tuned "
        "threshold. They keep the outer groups together, and the outer time order.",
    )
    max_candidates: int | None = Field(
        default=None,
        ge=1,
        le=10**9,
        description="Try only this many points of the grid, drawn with the seed. Default: all.",
    )


class Filter(Request):
    """Keep the columns that score best on their own."""

    method: Literal["filter"]
    criterion: Criterion = "fisher"
    k: int = Field(default=10, ge=1, le=10**9, description="Columns to keep.")
    bins: Bins = 10


class Wrapper(Request):
    """Add columns one at a time, keeping each that improves the learner's inner score."""

    method: Literal["wrapper"]
    strategy: Literal["greedy", "random"] = Field(
        default="greedy", description="Propose the best untried by `criterion`, or any."
    )
    criterion: Criterion = "gini"
    patience: int = Field(
        default=5, ge=1, le=10**9, description="Stop after this many failures in a row."
    )


class Embedded(Request):
    """Keep the columns that a first fit of the learner uses."""

    method: Literal["embedded"]


Selection = Annotated[Filter | Wrapper | Embedded, Field(discriminator="method")]
