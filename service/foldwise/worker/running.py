"""Inside the child: from a task to its outcome, with progress on the way."""

import logging
import threading
import time
from collections.abc import Callable

from threadpoolctl import threadpool_limits

from foldwise.contract.jobs import JobError
from foldwise.errors import FoldwiseError
from foldwise.ml.compiled.jit import load_compiler, watch_compiling
from foldwise.ml.jobs.driver import run_job
from foldwise.ml.jobs.outcome import Outcome
from foldwise.ml.threads import Threads
from foldwise.worker.child import Task, Update

log = logging.getLogger(__name__)

QUIET_SECONDS = 0.05
"""Between reports of progress. A step can be far quicker than its report."""


class Runner:
    """Runs one task at a time, and sends what there is to say about it."""

    def __init__(self, send: Callable[[Update | Outcome | JobError], None], n_threads: int) -> None:
        self._send = send
        self._threads = Threads(n_threads)
        self._lock = threading.Lock()
        self._done = 0
        self._stage = "training"
        self._quiet_until = 0.0
        load_compiler()
        threadpool_limits(1)  # Folds fill the cores already.

    def run(self, task: Task) -> None:
        self._done = 0
        self._stage = "predicting" if task.sources.models else "training"
        result: Outcome | JobError
        try:
            with watch_compiling(self._on_compiling):
                self._advance(0, self._stage)
                result = run_job(task.request, task.sources, self._threads, self._on_steps)
        except FoldwiseError as error:
            result = JobError(code=error.code, detail=error.detail)
        except MemoryError:
            result = JobError(
                code="memory_limit",
                detail="The job asked for more memory than the machine has. Use a smaller model.",
            )
        except Exception as error:
            log.exception("A job failed")
            result = JobError(
                code="internal_error",
                detail=f"The job met a fault in Foldwise ({type(error).__name__}). The service's "
                "log has the details; please report it.",
            )
        with self._lock:
            self._send(result)

    def _on_steps(self, n_steps: int) -> None:
        self._advance(n_steps, self._stage)

    def _on_compiling(self, is_compiling: bool) -> None:
        self._advance(0, "compiling" if is_compiling else self._stage)

    def _advance(self, n_steps: int, stage: str) -> None:
        with self._lock:
            is_news = not self._done or not n_steps or time.monotonic() > self._quiet_until
            self._done += n_steps
            if is_news:
                self._quiet_until = time.monotonic() + QUIET_SECONDS
                self._send(Update(self._done, stage))
