"""What can go wrong, in words for the user and with a stable code for programs."""

import difflib
from collections.abc import Iterable, Sequence


class FoldwiseError(Exception):
    """A refusal whose `detail` names the cause and what to do."""

    def __init__(self, code: str, detail: str) -> None:
        super().__init__(code, detail)
        self.code = code
        self.detail = detail

    def __str__(self) -> str:
        return self.detail


class InvalidInput(FoldwiseError, ValueError):
    """The request, or the data in it, cannot be used as it is."""


class Malformed(FoldwiseError):
    """The body is not in the form that its Content-Type promises."""


class TooLarge(FoldwiseError):
    """The body, or the table in it, is past a size limit."""


class NotFound(FoldwiseError):
    """Nothing has this id."""


class Conflict(FoldwiseError):
    """The thing is not in a state that allows this."""


class Unauthorized(FoldwiseError):
    """The API key is missing or wrong."""


class Forbidden(FoldwiseError):
    """The key's role is too weak, or the host name or web page is not trusted."""


class Busy(FoldwiseError):
    """The queue is full."""


class Unavailable(FoldwiseError):
    """The database cannot be used."""


def quoted(value: object, limit: int = 80) -> str:
    """A user's value, short and free of control characters, for use in a message."""
    text = repr(value)
    return text if len(text) <= limit else f"{text[: limit - 1]}…"


def nearest(name: str, known: Iterable[str]) -> str | None:
    """The one of the `known` names that `name` may be a slip for."""
    by_folded = {option.casefold(): option for option in known}
    matches = difflib.get_close_matches(name[:200].casefold(), by_folded, n=1)
    return by_folded[matches[0]] if matches else None


def suggestion(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest of the `known` names, or lists the first few."""
    options = list(known)
    if near := nearest(name, options):
        return f"Did you mean {quoted(near)}?"
    return f"Choose from {listed(options, 12)}." if options else "Leave it out."


def listed(values: Sequence[object], most: int = 5) -> str:
    """The first few of a user's values, for use in a message."""
    shown = ", ".join(quoted(value) for value in values[:most])
    return shown if len(values) <= most else f"{shown} and {len(values) - most:,} more"


def unknown_column(field: str, name: str, known: Iterable[str]) -> InvalidInput:
    """The refusal of a request `field` that names a column which the table lacks."""
    return InvalidInput(
        "unknown_column",
        f"`{field}` names {quoted(name)}, which is not a column. {suggestion(name, known)}",
    )
