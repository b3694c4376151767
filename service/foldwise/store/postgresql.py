"""PostgreSQL: any number of API and worker processes."""

import logging
import threading
from contextlib import AbstractContextManager

import psycopg
from sqlalchemy import URL, Connection, create_engine, func, select

from foldwise.store.database import Database

log = logging.getLogger(__name__)

_CHANNEL = "foldwise"
_SCHEMA_LOCK = int.from_bytes(b"foldwise", signed=True)


class Postgresql(Database):
    is_shared = True

    def __init__(self, url: URL) -> None:
        url = url.set(drivername="postgresql+psycopg", query={"connect_timeout": "5", **url.query})
        super().__init__(create_engine(url, pool_pre_ping=True, hide_parameters=True))
        self._closing = threading.Event()
        self._listener = threading.Thread(target=self._listen, name="listener", daemon=True)
        self._listener.start()

    def _begin(self) -> AbstractContextManager[Connection]:
        return self.engine.begin()

    def _tell_others(self, connection: Connection, topics: list[str]) -> None:
        for topic in topics:
            connection.execute(select(func.pg_notify(_CHANNEL, topic)))

    def lock_schema(self, connection: Connection) -> None:
        connection.execute(select(func.pg_advisory_xact_lock(_SCHEMA_LOCK)))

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
