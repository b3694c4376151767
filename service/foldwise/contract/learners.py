"""How learners are named in a request, and listed."""

from typing import Any

from pydantic import Field

from foldwise.contract.base import Request, Response


class LearnerChoice(Request):
    """A learner from `GET /v1/learners`, with any params that differ from its defaults."""

    name: str
    params: dict[str, Any] = {}


class LearnerInfo(Response):
    """One learner. All take numeric, categorical and missing values as they are."""

    name: str
    description: str
    params: dict[str, Any] = Field(description="The JSON Schema of its params.")
