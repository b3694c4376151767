"""Inside the child: from a task to its outcome, with progress on the way."""

import logging
import threading
from collections.abc import Callable

from threadpoolctl import threadpool_limits

from foldwise.contract.jobs import JobError
from foldwise.errors import FoldwiseError
from foldwise.ml.compiled.jit import load_compiler, watch_compiling
from foldwise.ml.evaluation.driver import run_job
from foldwise.ml.evaluation.outcome import Outcome
from foldwise.ml.evaluation.problem import load_problem
from foldwise.ml.threads import Threads
from foldwise.worker.child import Task, Update

log = logging.getLogger(__name__)


class Runner:
    """Runs one task at a time, and sends what there is to say about it."""

    def __init__(self, send: Callable[[Update | Outcome | JobError], None], n_threads: int) -> None:
        self._send = send
        self._threads = Threads(n_threads)
        self._lock = threading.Lock()
        self._done = 0
        load_compiler()
        threadpool_limits(1)  # Folds fill the cores already.

    def run(self, task: Task) -> None:
        self._done = 0
        result: Outcome | JobError
        try:
            with watch_compiling(self._on_compiling):
                problem = load_problem(task.request, task.table, task.test_set)
                self._advance(0, "training")
                result = run_job(task.request, problem, self._threads, self._on_fit)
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

    def _on_fit(self) -> None:
        self._advance(1, "training")

    def _on_compiling(self, is_compiling: bool) -> None:
        self._advance(0, "compiling" if is_compiling else "training")

    def _advance(self, n_fits: int, stage: str) -> None:
        with self._lock:
            self._done += n_fits
            self._send(Update(self._done, stage))
