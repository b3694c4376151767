"""The database's clock, which is the only one that all machines agree on."""

from datetime import UTC, datetime
from typing import Any, overload

from sqlalchemy import Double
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.expression import FunctionElement


class Now(FunctionElement[float]):
    """Seconds since 1970."""

    type = Double()
    inherit_cache = True


@compiles(Now, "sqlite")
def _sqlite_now(*_: Any, **_options: Any) -> str:
    return "round((julianday('now') - 2440587.5) * 86400, 3)"


@compiles(Now, "postgresql")
def _postgresql_now(*_: Any, **_options: Any) -> str:
    return "date_part('epoch', clock_timestamp())"


@overload
def as_time(seconds: float) -> datetime: ...
@overload
def as_time(seconds: None) -> None: ...
def as_time(seconds: float | None) -> datetime | None:
    """A stored time, in UTC."""
    return None if seconds is None else datetime.fromtimestamp(seconds, UTC)
