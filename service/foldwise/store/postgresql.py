"""PostgreSQL: any number of API and worker processes."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import psycopg
from sqlalchemy import URL, Connection, Table, create_engine, func, select

from foldwise.errors import Unavailable
from foldwise.store.database import Database

log = logging.getLogger(__name__)

_CHANNEL = "foldwise"
_SET_STALL_LIMIT = "SET LOCAL idle_in_transaction_session_timeout"
SCHEMA_LOCK = int.from_bytes(b"foldwise", signed=True)


class Postgresql(Database):
    is_shared = True

    def __init__(self, url: URL, stall_seconds: float) -> None:
        query = {"connect_timeout": "5", **url.query, "client_encoding": "utf8"}
        url = url.set(drivername="postgresql+psycopg", query=query)
        super().__init__(create_engine(url, pool_pre_ping=True, hide_parameters=True))
        self._stall_ms = round(1000 * stall_seconds)
        self._closing = threading.Event()
        self._listener = threading.Thread(target=self._listen, name="listener", daemon=True)
        self._listener.start()

    @contextmanager
    def _begin(self) -> Iterator[Connection]:
        with self.engine.begin() as connection:
            # A process that froze or was cut off here would keep its job's row locked, and so
            # block every worker that tries to recover the job.
            connection.exec_driver_sql(f"{_SET_STALL_LIMIT} = {self._stall_ms}")
            yield connection

    def _tell_others(self, connection: Connection, topics: list[str]) -> None:
        for topic in topics:
            connection.execute(select(func.pg_notify(_CHANNEL, topic)))

    def lock(self, connection: Connection, table: Table) -> None:
        connection.exec_driver_sql(f"LOCK TABLE {table.name} IN EXCLUSIVE MODE")

    def prepare_migration(self, connection: Connection) -> None:
        encoding = connection.exec_driver_sql("SHOW server_encoding").scalar()
        if encoding != "UTF8":
            raise Unavailable(
                "database_unsupported",
                f"{self} has the encoding {encoding}, and users' text needs UTF8. Create a "
                "database with ENCODING 'UTF8'.",
            )
        connection.exec_driver_sql(f"{_SET_STALL_LIMIT} = 0")
        connection.execute(select(func.pg_advisory_xact_lock(SCHEMA_LOCK)))

    def close(self) -> None:
        self._closing.set()
        self._listener.join()
        self.engine.dispose()

    def _listen(self) -> None:
        arguments, options = self.engine.dialect.create_connect_args(self.engine.url)
        while not self._closing.is_set():
            try:
                with psycopg.connect(*arguments, **options, autocommit=True) as connection:
                    connection.execute(f"LISTEN {_CHANNEL}")
                    while not self._closing.is_set():
                        for notice in connection.notifies(timeout=0.2):
                            self.signals.send(notice.payload)
            except psycopg.Error as error:
                log.debug("Not listening, so polling: %s", error)
                self._closing.wait(1)
