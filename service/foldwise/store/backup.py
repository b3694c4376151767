"""Copying a SQLite database as of one moment, while a service goes on writing to it."""

import os
import shlex
import tempfile
from pathlib import Path

from sqlalchemy import text

from foldwise.errors import Conflict, InvalidInput, NotFound, Unavailable
from foldwise.store import schema
from foldwise.store.database import Database
from foldwise.store.opening import open_as_found
from foldwise.store.sqlite import Sqlite

_OWN_FILES = ("", "-wal", "-shm", "-journal", ".owner", ".writer")


def back_up(url: str, target: Path) -> None:
    """Make the file `target` whole, or not at all. The schema stays that of its release."""
    with open_as_found(url) as database:
        if not isinstance(database, Sqlite):
            raise InvalidInput(
                "use_pg_dump", f"PostgreSQL has its own tool. Run: {_pg_dump(database, target)}"
            )
        if schema.revision(database) is None:
            raise NotFound(
                "database_not_found",
                f"There is no Foldwise database at {database.path}. Set FOLDWISE_DATABASE_URL as "
                "it is for the service.",
            )
        if target.resolve() in [Path(f"{database.path}{end}") for end in _OWN_FILES]:
            raise Conflict("file_exists", f"{target} is the database's own. Name a new file.")
        try:
            _copy(database, target)
        except FileExistsError:
            raise Conflict("file_exists", f"{target} exists already. Name a new file.") from None
        except (OSError, Unavailable) as error:
            reason = getattr(error, "strerror", None) or getattr(error.__cause__, "orig", error)
            raise Unavailable("backup_failed", f"Cannot write {target}: {reason}.") from None


def _copy(database: Database, target: Path) -> None:
    if os.path.lexists(target):
        raise FileExistsError
    with tempfile.TemporaryDirectory(".partial", ".foldwise-", target.parent) as folder:
        draft = Path(folder, "draft").resolve()
        draft.touch(mode=0o600)
        with database.peek() as connection:
            connection.execute(text("VACUUM INTO :draft"), {"draft": str(draft)})
        _flush(draft, os.O_RDWR)
        _name(draft, target)
    if os.name == "posix":
        _flush(target.parent, os.O_RDONLY)


def _name(draft: Path, target: Path) -> None:
    """A link cannot replace a file that has appeared meanwhile, as renaming would."""
    try:
        target.hardlink_to(draft)
    except OSError:  # Or the file system has no links.
        if os.path.lexists(target):
            raise FileExistsError from None
        draft.rename(target)


def _flush(path: Path, mode: int) -> None:
    descriptor = os.open(path, mode)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def _pg_dump(database: Database, target: Path) -> str:
    """The password stays in the variable. libpq does not know a URL that names a driver."""
    file = shlex.quote(f"--file={target}")
    return f'pg_dump --format=custom {file} "postgresql:${{FOLDWISE_DATABASE_URL#*:}}"'
