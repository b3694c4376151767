"""Aliases: names that callers keep while the model behind them changes."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import Field

from foldwise.contract.base import Request, Response

AliasAction = Literal["release", "rollback"]
_Expected = Annotated[
    str | None, Field(description="Refuse with 409 unless the alias points at this model now.")
]


class AliasTarget(Request):
    """The model that an alias is to point at."""

    model_id: str = Field(description="An id, or another alias for the model that it has now.")
    expected_model_id: _Expected = None


class Rollback(Request):
    """With `expected_model_id`, a call that is sent twice goes back only once."""

    expected_model_id: _Expected = None


class Alias(Response):
    """A name that works wherever a model id does."""

    name: str
    model_id: str
    created_at: datetime
    updated_at: datetime


class AliasChange(Response):
    """One move of an alias. The models that it names may have been deleted since."""

    action: AliasAction
    model_id: str
    previous_model_id: str | None
    created_at: datetime
