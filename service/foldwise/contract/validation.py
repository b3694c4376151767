"""Turning pydantic's complaints into one message that does not echo the whole input."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from foldwise.errors import InvalidInput, quoted

Shape = TypeVar("Shape", bound=BaseModel)

_SHOWN = 5


def validated(shape: type[Shape], data: object, *location: str) -> Shape:
    """`data` as a `shape`, or a refusal that places each fault under `location`."""
    try:
        return shape.model_validate(data)
    except ValidationError as error:
        raise refusal(error.errors(), *location) from None


def refusal(errors: Sequence[Mapping[str, Any]], *location: str) -> InvalidInput:
    """The first few of pydantic's `errors` as one."""
    detail = " ".join(_sentence(error, location) for error in errors[:_SHOWN])
    if len(errors) > _SHOWN:
        detail += f" There are {len(errors) - _SHOWN:,} more faults."
    is_unknown = errors[0]["type"] == "unknown_field"
    return InvalidInput("unknown_field" if is_unknown else "invalid_request", detail)


def _sentence(error: Mapping[str, Any], location: Sequence[str]) -> str:
    message = error["msg"][:300].removeprefix("Value error, ")
    if error["type"] != "missing" and isinstance(error["input"], str | int | float | None):
        message += f", not {quoted(error['input'])}"
    if not message.endswith((".", "?", "…")):
        message += "."
    path = ".".join(str(part)[:80] for part in (*location, *error["loc"]))
    return f"`{path}`: {message}" if path else message
