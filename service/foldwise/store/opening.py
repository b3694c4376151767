"""Opening the database that a URL names, and bringing its schema up to date."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

from sqlalchemy import exc, make_url

from foldwise.errors import Unavailable
from foldwise.store import schema
from foldwise.store.database import Database
from foldwise.store.sqlite import Sqlite
from foldwise.store.upkeep import run_upkeep


@contextmanager
def open_database(url: str, stall_seconds: float = 30) -> Iterator[Database]:
    """The database, migrated. One from a newer release is refused untouched.

    Where processes share it, a write that stands still for `stall_seconds` is rolled back.
    """
    with open_as_found(url, stall_seconds) as database:
        database.own()
        if schema.revision(database) != schema.newest():
            schema.migrate(database)
        database.settle()
        with run_upkeep(database):
            yield database


@contextmanager
def open_beside(url: str) -> Iterator[Database]:
    """The database, whether or not a service is running on it. Only an empty one is migrated."""
    with open_as_found(url) as database:
        revision = schema.revision(database)
        if revision is None:
            schema.migrate(database)
        elif revision != schema.newest():
            raise Unavailable(
                "database_too_old",
                f"{database} has the schema of an earlier release. Run `foldwise migrate`, or "
                "start this release's `foldwise serve`, first.",
            )
        yield database


@contextmanager
def open_as_found(url: str, stall_seconds: float = 30) -> Iterator[Database]:
    """The database, of which nothing has been read, made or changed yet."""
    with closing(_connect(url, stall_seconds)) as database:
        try:
            yield database
        except Unavailable as error:
            if error.__cause__ is None:
                raise
            # Only the operator sees this, so it may say what the driver said.
            reason = " ".join(str(getattr(error.__cause__, "orig", error.__cause__)).split())
            raise Unavailable(error.code, f"Cannot use {database}: {reason}") from None


def _connect(text: str, stall_seconds: float) -> Database:
    try:
        url = make_url(text)
    except exc.ArgumentError, ValueError:
        url = None
    if url and url.get_backend_name() == "sqlite":
        return Sqlite(url)
    if url and url.get_backend_name() in ("postgresql", "postgres"):
        if text.count("@") > 1:  # The rest of the password would be taken for a host, and shown.
            raise Unavailable(
                "database_unsupported",
                "FOLDWISE_DATABASE_URL has more than one `@`. In a user's name or a password, "
                "write it as `%40`.",
            )
        from foldwise.store.postgresql import Postgresql  # Its driver is slow to import.

        return Postgresql(url, stall_seconds)
    raise Unavailable(
        "database_unsupported",
        "FOLDWISE_DATABASE_URL must look like sqlite:///foldwise.db or "
        "postgresql://user:password@host/database.",
    )
