"""Opening the database that a URL names, and bringing its schema up to date."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import exc, make_url

import foldwise
from foldwise.errors import Unavailable
from foldwise.store.database import Database
from foldwise.store.sqlite import Sqlite


@contextmanager
def open_database(url: str, stall_seconds: float = 30) -> Iterator[Database]:
    """The database, migrated. One from a newer release is refused untouched.

    Where processes share it, a write that stands still for `stall_seconds` is rolled back.
    """
    try:
        with closing(_connect(url, stall_seconds)) as database:
            _migrate(database)
            yield database
    except Unavailable as error:
        if not isinstance(error.__cause__, exc.DBAPIError):
            raise
        # Only the operator sees this, so it may say what the driver said.
        raise Unavailable(error.code, f"Cannot use {database}: {error.__cause__.orig}") from None


def _connect(text: str, stall_seconds: float) -> Database:
    try:
        url = make_url(text)
    except (exc.ArgumentError, ValueError):
        url = None
    if url and url.get_backend_name() == "sqlite":
        try:
            return Sqlite(url)
        except OSError as error:
            raise Unavailable("database_unavailable", f"Cannot use {url}: {error}") from None
    if url and url.get_backend_name() in ("postgresql", "postgres"):
        from foldwise.store.postgresql import Postgresql  # Its driver is slow to import.

        return Postgresql(url, stall_seconds)
    raise Unavailable(
        "database_unsupported",
        "FOLDWISE_DATABASE_URL must look like sqlite:///foldwise.db or "
        "postgresql://user:password@host/database.",
    )


def _migrate(database: Database) -> None:
    config = Config()
    config.set_main_option("script_location", str(_migrations_folder()).replace("%", "%%"))
    known = {script.revision for script in ScriptDirectory.from_config(config).walk_revisions()}
    try:
        with database.write() as connection:
            database.prepare_migration(connection)
            current = MigrationContext.configure(connection).get_current_revision()
            if current is not None and current not in known:
                raise Unavailable(
                    "database_too_new",
                    f"{database} has schema {current}, which Foldwise {foldwise.__version__} does "
                    "not know. Upgrade Foldwise. The database was not changed.",
                )
            config.attributes["connection"] = connection
            command.upgrade(config, "head")
    except exc.DatabaseError as error:  # Such as a file that is not a database.
        raise Unavailable("database_unavailable", str(error.orig)) from error


def _migrations_folder() -> Path:
    package = Path(foldwise.__file__).parent
    in_wheel = package / "migrations"
    return in_wheel if in_wheel.is_dir() else package.parents[1] / "migrations"
