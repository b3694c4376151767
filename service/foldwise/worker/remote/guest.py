"""Inside a Dask worker's child: one job's rows, decoded once, and its batches of tasks."""

import pickle
import threading
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor

from foldwise.errors import FoldwiseError
from foldwise.ml.jobs.crew import Bench
from foldwise.ml.jobs.plan import Advance
from foldwise.ml.threads import Threads
from foldwise.worker.failures import describe
from foldwise.worker.remote.messages import Answer, Batch, Done, Visit


class Guest:
    """Batches share the child's threads, so a thread that is idle helps with another's fold."""

    def __init__(self, visit: Visit, threads: Threads, advance: Advance) -> None:
        self._visit, self._threads, self._advance = visit, threads, advance
        self._lock = threading.Lock()
        self._bench: Bench | None = None

    def answer_all(
        self, batches: Iterable[Batch], send: Callable[[tuple[str, Answer]], None]
    ) -> None:
        """Each answer is sent with its batch's key."""
        with ThreadPoolExecutor(self._threads.count, "batch") as pool:
            for batch in batches:
                pool.submit(lambda one: send((one.key, self._answer(one))), batch)

    def _answer(self, batch: Batch) -> Answer:
        try:
            bench, started = self._open_bench(), time.perf_counter()
            results = self._threads.map(lambda task: task(bench), pickle.loads(batch.tasks))
            return Done(pickle.dumps(results), time.perf_counter() - started)
        except FoldwiseError as error:
            return error
        except Exception as error:
            return describe(error)

    def _open_bench(self) -> Bench:
        with self._lock:
            if self._bench is None:
                request, sources = pickle.loads(self._visit.job)
                self._bench = Bench(request, sources, self._threads, self._advance)
            return self._bench
