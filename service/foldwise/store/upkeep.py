"""Giving back, in the background, the space of what was deleted or never finished."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from foldwise.errors import Unavailable
from foldwise.store import blobs
from foldwise.store.database import Database

log = logging.getLogger(__name__)

IDLE_SECONDS = 1.0
PAUSE_SECONDS = 0.02
"""Between two steps, for the writers that have queued up."""


@contextmanager
def run_upkeep(database: Database) -> Iterator[None]:
    closing = threading.Event()

    def keep_up() -> None:
        has_more = False
        while not closing.wait(PAUSE_SECONDS if has_more else IDLE_SECONDS):
            has_more = False
            try:
                blobs.discard_abandoned(database)
                has_more = database.shrink()
            except Unavailable as error:
                log.debug("Space cannot be freed yet: %s", error.__cause__)
            except Exception:
                log.exception("Freeing space met a fault")

    thread = threading.Thread(target=keep_up, name="upkeep", daemon=True)
    thread.start()
    try:
        yield
    finally:
        closing.set()
        thread.join()
