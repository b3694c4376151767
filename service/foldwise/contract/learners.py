"""How learners are named in a request, and listed."""

from typing import Annotated, Any, Literal

from pydantic import Field

from foldwise.contract.base import Request, Response

Grid = dict[str, Annotated[list[Any], Field(min_length=1)]]


class LearnerChoice(Request):
    """A learner from `GET /v1/learners`, with any params that differ from its defaults."""

    name: str
    params: dict[str, Any] = {}
    grid: Grid | Literal["default"] | None = Field(
        default=None,
        description="Values to try for some params, in every combination: tuned inside each "
        "fold, or in a sweep, each scored. They replace those in `params`. `default` is the "
        "learner's own, less what `params` sets.",
    )


class LearnerInfo(Response):
    """One learner. All take numeric, categorical and missing values as they are."""

    name: str
    description: str
    params: dict[str, Any] = Field(description="The JSON Schema of its params.")
    default_grid: dict[str, list[Any]] = Field(description='What `"grid": "default"` selects.')
