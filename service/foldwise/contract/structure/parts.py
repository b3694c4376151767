"""What the structures of several learners are made of."""

from datetime import datetime
from typing import Literal

from pydantic import Field

from foldwise.contract.base import Label, Response


class Feature(Response):
    """A column, or a part of a datetime column."""

    column: str
    part: Literal["month", "weekday", "hour"] | None = Field(
        default=None, description="In UTC. January and Monday are 1."
    )


class Term(Feature):
    """One summand of an oblique test. A time counts in seconds since 1970."""

    weight: float


class Condition(Response):
    """A test that a row passes or fails."""

    column: str | None = Field(description="Null where the test is on the sum of `terms`.")
    part: Literal["month", "weekday", "hour"] | None = None
    terms: list[Term] = Field(
        default_factory=list, description="Their sum is missing if any of them is."
    )
    operator: Literal["<=", ">", "in", "not_in", "is_missing", "is_present"]
    value: float | datetime | None = Field(default=None, description="For `<=` and `>`.")
    values: list[Label] = Field(default_factory=list, description="For `in` and `not_in`.")
    if_missing: bool = Field(description="Whether a missing value passes.")
    text: str


class Verdict(Response):
    """What the training rows say at a node or under a rule."""

    label: Label
    support: int = Field(description="The training rows covered.")
    confidence: float | None = Field(description="The share of them that have `label`.")
    counts: list[int] = Field(description="Those rows by class, in the order of `classes`.")


class Importance(Response):
    """A column's share of what all splits gained."""

    column: str
    importance: float
