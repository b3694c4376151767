"""The keys as this process knows them, so that a request is admitted without a query."""

import asyncio
import logging
import threading
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from time import monotonic

from sqlalchemy import func, select

from foldwise.contract.access import DEFAULT_WORKSPACE
from foldwise.errors import Unavailable
from foldwise.operations import keys
from foldwise.operations.caller import Caller
from foldwise.settings import Settings
from foldwise.store.database import Database, outage
from foldwise.store.signals import KEYS
from foldwise.store.tables import api_keys

log = logging.getLogger(__name__)

POLL_SECONDS = 0.4
FRESH_SECONDS = 1.0
"""An older reading admits only to what can be served from memory."""
_REST_SECONDS = 0.01
"""Between two readings, however many unknown keys are sent."""
_MOST_STRANGERS = 1024
# Rows are only ever added or revoked, so this changes whenever the table does.
_VERSION = select(func.count(), func.count(api_keys.c.revoked_at), func.max(api_keys.c.created_at))


class Keyring:
    """One thread reads, and the event loop asks."""

    def __init__(self, database: Database, settings: Settings) -> None:
        self._database = database
        self._grace_seconds = max(settings.key_grace_seconds, FRESH_SECONDS)
        own = settings.api_key.get_secret_value().encode() if settings.api_key else None
        self._anyone = None if own else Caller(DEFAULT_WORKSPACE, "write")
        self._own: dict[bytes, Caller] = {}
        if own and keys.ISSUED.fullmatch(own):
            # Clients read the same variable, so it may well hold a weak or a revoked key.
            log.warning(
                "FOLDWISE_API_KEY holds a key from `foldwise keys create`. It gets only the "
                "rights, if any, that this database gives it."
            )
        elif own:
            self._own[keys.digest(own)] = Caller(DEFAULT_WORKSPACE, "write")
        self._callers = self._own
        self._strangers: set[bytes] = set()
        self._version: object = None
        self._read_at = 0.0
        self._next_reading: Future[bool] = Future()
        self._hurried = threading.Event()
        self.writers: set[str] = set()
        """The workspaces that can submit jobs."""
        self._read()

    @property
    def is_required(self) -> bool:
        return self._anyone is None

    async def identify(self, key: bytes, is_from_memory: bool) -> Caller | None:
        """The key's holder. Raises `Unavailable` if that cannot be told.

        What `is_from_memory` goes by the last reading for a while, to outlast a database's restart.
        """
        hashed, is_issued = keys.digest(key), keys.ISSUED.fullmatch(key)
        if is_issued or self._anyone:  # Nothing in the database can change any other answer.
            is_new = is_issued and hashed not in self._callers and hashed not in self._strangers
            age = monotonic() - self._read_at
            if is_new or age > (self._grace_seconds if is_from_memory else FRESH_SECONDS):
                await self._await_reading()
                # A key is stored before anyone has it, so one that is unknown now stays so.
                if len(self._strangers) >= _MOST_STRANGERS:
                    self._strangers.clear()
                if hashed not in self._callers:
                    self._strangers.add(hashed)
        return self._callers.get(hashed) or self._anyone

    def hurry(self) -> None:
        self._hurried.set()

    def follow(self, closing: threading.Event) -> None:
        """Poll, since a command that writes beside a SQLite service cannot signal it."""
        while not closing.wait(_REST_SECONDS):
            self._hurried.wait(POLL_SECONDS)
            self._hurried.clear()
            reading, self._next_reading = self._next_reading, Future()
            try:
                self._read()
            except Exception as error:
                if not isinstance(error, Unavailable):
                    log.exception("Reading the keys met a fault")
                reading.set_result(False)
            else:
                reading.set_result(True)

    async def _await_reading(self) -> None:
        """One that begins after this call."""
        reading = asyncio.wrap_future(self._next_reading)
        self.hurry()
        if not await asyncio.shield(reading):
            raise outage()

    def _read(self) -> None:
        began_at = monotonic()
        with self._database.peek() as connection:
            version = connection.execute(_VERSION).one()
            if version != self._version:
                live = connection.execute(select(api_keys).where(keys.IS_LIVE)).all()
                before = self._callers
                self._callers = self._own | {
                    one.digest: before.get(one.digest) or Caller(one.workspace, one.role)
                    for one in live
                }
                for revoked in before.keys() - self._callers.keys():
                    before[revoked].shut_out()
                if self._anyone and version[0]:
                    self._anyone.shut_out()
                    self._anyone = None
                callers = self._callers.values()
                self.writers = {one.workspace for one in callers if one.role == "write"}
                self._version = version
        self._read_at = began_at


@contextmanager
def open_keyring(database: Database, settings: Settings) -> Iterator[Keyring]:
    """A keyring that follows the database within a second."""
    keyring, closing = Keyring(database, settings), threading.Event()
    reader = threading.Thread(target=keyring.follow, args=[closing], name="keys", daemon=True)
    reader.start()
    try:
        with database.signals.subscribe(KEYS, keyring.hurry):
            yield keyring
    finally:
        closing.set()
        keyring.hurry()
        reader.join(FRESH_SECONDS)
