"""Asking the database something, with an answer in good time even if it hangs."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future

from foldwise.store.database import outage

PATIENCE_SECONDS = 2.0


class Probe[Answer]:
    """Callers share the question that is under way, so a hung database holds one thread."""

    def __init__(self, question: Callable[[], Answer]) -> None:
        self._question = question
        self._pending: asyncio.Future[Answer] | None = None

    async def ask(self) -> Answer:
        if self._pending is None or self._pending.done():
            answer: Future[Answer] = Future()
            self._pending = asyncio.wrap_future(answer)
            # A failure may come when all have stopped waiting for it.
            self._pending.add_done_callback(lambda done: done.cancelled() or done.exception())
            # Not of a pool, whose threads may all be stuck, and which the process would wait for.
            threading.Thread(target=self._run, args=[answer], name="probe", daemon=True).start()
        pending = self._pending
        await asyncio.wait([pending], timeout=PATIENCE_SECONDS)
        if not pending.done():
            raise outage() from TimeoutError(f"No answer in {PATIENCE_SECONDS:g} seconds.")
        return pending.result()

    def _run(self, answer: Future[Answer]) -> None:
        try:
            answer.set_result(self._question())
        except Exception as error:
            answer.set_exception(error)
