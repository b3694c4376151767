"""One pool of threads for a job's folds, and for the work inside a fold."""

import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor, wait


class Threads:
    """Runs work on `count` threads. Work may itself call `map`, and idle threads then join in."""

    def __init__(self, count: int) -> None:
        self.count = count
        self._local = threading.local()
        self._pool = ThreadPoolExecutor(count, "fold", self._mark_as_inside)

    def map[Item, Result](
        self, work: Callable[[Item], Result], items: Iterable[Item]
    ) -> list[Result]:
        """The result for each item, in order."""
        if self.count == 1:
            return [work(item) for item in items]
        submitted = [(item, self._pool.submit(work, item)) for item in items]
        try:
            done = {}
            if getattr(self._local, "inside", False):
                # Waiting for queued work would idle this thread, or deadlock: take it back.
                for index, (item, future) in enumerate(submitted):
                    if future.cancel():
                        done[index] = work(item)
            return [
                done[index] if index in done else future.result()
                for index, (_, future) in enumerate(submitted)
            ]
        finally:
            # After a failure, what is under way must not run on into the next job.
            wait([future for _, future in submitted if not future.cancel()])

    def _mark_as_inside(self) -> None:
        self._local.inside = True


ONE_THREAD = Threads(1)
