"""SQLite: one file, owned by one process at a time."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout
from sqlalchemy import URL, Connection, Table, create_engine, event

from foldwise.errors import Unavailable
from foldwise.store.database import Database


class Sqlite(Database):
    is_shared = False

    def __init__(self, url: URL) -> None:
        if url.database in (None, "", ":memory:"):
            raise Unavailable(
                "database_unsupported",
                "A database in memory would lose everything. Name a file, as in "
                "FOLDWISE_DATABASE_URL=sqlite:///foldwise.db.",
            )
        path = Path(str(url.database)).expanduser().resolve()
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._owner = FileLock(f"{path}.owner", thread_local=False)
        try:
            self._owner.acquire(blocking=False)
        except Timeout:
            raise Unavailable(
                "database_in_use",
                f"Another Foldwise process is using {path}, and SQLite serves one at a time. "
                "Stop it, or set FOLDWISE_DATABASE_URL to another file or to PostgreSQL.",
            ) from None
        # Before SQLite 3.51.3, a checkpoint racing another connection's write can corrupt the
        # log. Both happen only under this lock. Threads queue on their own, which does not poll.
        self._writer = FileLock(f"{path}.writer", thread_local=False)
        self._turn = threading.Lock()
        path.touch(mode=0o600)
        url = url.set(drivername="sqlite", database=str(path))
        engine = create_engine(url, max_overflow=-1, hide_parameters=True)
        event.listen(engine, "connect", _configure)
        super().__init__(engine)

    @contextmanager
    def _begin(self) -> Iterator[Connection]:
        with self._turn, self._writer, self.engine.begin() as connection:
            connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection

    def _tell_others(self, connection: Connection, topics: list[str]) -> None:
        """There are no others."""

    def lock(self, connection: Connection, table: Table) -> None:
        """A write excludes all others already."""

    def prepare_migration(self, connection: Connection) -> None:
        """A write excludes all others already."""

    def close(self) -> None:
        with self._turn, self._writer:  # The last connection to close makes a checkpoint.
            self.engine.dispose()
        self._owner.release()


def _configure(connection: sqlite3.Connection, _record: object) -> None:
    connection.isolation_level = None  # The driver is not to begin transactions of its own.
    if connection.execute("PRAGMA page_count").fetchone()[0] == 0:
        # These are fixed in a new file, and the first two are ignored once it is in WAL mode.
        connection.executescript(
            "PRAGMA page_size = 16384; PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL;"
        )
    connection.executescript(
        "PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON; PRAGMA secure_delete = FAST;"
        "PRAGMA journal_size_limit = 67108864;"
    )
