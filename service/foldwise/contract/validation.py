"""Turning pydantic's complaints into one message that does not echo the whole input."""

from collections.abc import Mapping, Sequence
from typing import Any

from pydantic import BaseModel, ValidationError

from foldwise.errors import InvalidInput, quoted

_SHOWN = 5


def validated[Shape: BaseModel](shape: type[Shape], data: object, *location: str) -> Shape:
    """`data` as a `shape`, or a refusal that places each fault under `location`."""
    try:
        return shape.model_validate(data)
    except ValidationError as error:
        raise refusal(_by_field(error.errors(), data), *location) from None


def refusal(errors: Sequence[Mapping[str, Any]], *location: str) -> InvalidInput:
    """The first few of pydantic's `errors` as one."""
    detail = " ".join(_sentence(error, location) for error in errors[:_SHOWN])
    if len(errors) > _SHOWN:
        detail += f" There are {len(errors) - _SHOWN:,} more faults."
    is_unknown = errors[0]["type"] == "unknown_field"
    return InvalidInput("unknown_field" if is_unknown else "invalid_request", detail)


def _by_field(errors: Sequence[Mapping[str, Any]], data: object) -> list[dict[str, Any]]:
    """One error for each field. Pydantic gives one for each type that a field may have."""
    merged: dict[tuple[Any, ...], dict[str, Any]] = {}
    for error in errors:
        path, message = _path_in(data, error), error["msg"]
        if error["type"] == "union_tag_invalid":
            path += (error["ctx"]["discriminator"].strip("'"),)
            message = f"Input should be one of {error['ctx']['expected_tags']}"
            error = {**error, "input": error["ctx"]["tag"]}
        if path in merged:
            merged[path]["msg"] += f", or {message.removeprefix('Input should be ')}"
        else:
            merged[path] = {**error, "loc": path, "msg": message}
    # A fault inside a value shows that its type was right, so the other types are beside the point.
    outer = {path[:length] for path in merged for length in range(len(path))}
    return [error for path, error in merged.items() if path not in outer]


def _path_in(data: Any, error: Mapping[str, Any]) -> tuple[Any, ...]:
    """The error's place, without the names that pydantic gives to the members of a union."""
    path = []
    for part in error["loc"]:
        if part in data if isinstance(data, dict) else isinstance(data, list) and type(part) is int:
            path.append(part)
            data = data[part]
    return (*path, error["loc"][-1]) if error["type"] == "missing" else tuple(path)


def _sentence(error: Mapping[str, Any], location: Sequence[str]) -> str:
    message = error["msg"][:300].removeprefix("Value error, ")
    # Whatever stands in a webhook's place may be its secret.
    may_show = error["type"] != "missing" and "webhook" not in error["loc"]
    if may_show and isinstance(error["input"], str | int | float | None):
        message += f", not {quoted(error['input'])}"
    if not message.endswith((".", "?", "…")):
        message += "."
    path = ".".join(str(part)[:80] for part in (*location, *error["loc"]))
    return f"`{path}`: {message}" if path else message
