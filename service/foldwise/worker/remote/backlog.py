"""Cutting a run of tasks into batches, and keeping count of what has come of them."""

from collections import Counter, deque

from foldwise.contract.jobs import JobError
from foldwise.errors import FoldwiseError
from foldwise.worker.failures import JobFailed
from foldwise.worker.remote.messages import Answer, Done, Lost

BATCH_SECONDS = 1.0
"""Long beside a round trip, and short enough for another job to get its turn."""

MAX_GROWTH = 8
"""Of a batch over the last one timed, whose tasks may have been quick by chance."""

MAX_CRASHES = 3


class Backlog:
    """Tasks are known by their places. Batches start at one task, and grow if tasks are quick."""

    def __init__(self, n_tasks: int) -> None:
        self._unsent = range(n_tasks)
        self._again: deque[range] = deque()
        self._size = 1
        self._crashes: Counter[range] = Counter()
        self._refusals: dict[int, FoldwiseError] = {}

    def __bool__(self) -> bool:
        return bool(self._again or self._unsent)

    def next_batch(self, n_threads: int) -> range:
        """Batches shrink towards the end, so that all threads finish together."""
        if self._again:
            return self._again.popleft()
        size = max(1, min(self._size, len(self._unsent) // (2 * n_threads)))
        batch, self._unsent = self._unsent[:size], self._unsent[size:]
        return batch

    def record(self, batch: range, answer: Answer) -> None:
        if isinstance(answer, Done):
            fitting = int(len(batch) * BATCH_SECONDS / max(answer.seconds, 1e-6))
            self._size = min(fitting, MAX_GROWTH * len(batch))
        elif isinstance(answer, Lost):
            self._crashes[batch] += answer.is_crash
            if self._crashes[batch] > MAX_CRASHES:
                raise JobFailed(_CRASHED)
            self._again.append(batch)
        elif isinstance(answer, FoldwiseError):
            # The batches before it still run, since one of them may have the error to report.
            self._refusals[batch.start], self._unsent = answer, range(0)
        else:
            raise JobFailed(answer)

    def raise_first_refusal(self) -> None:
        if self._refusals:
            raise self._refusals[min(self._refusals)]


_CRASHED = JobError(
    code="worker_lost",
    detail=f"A fold's process on the cluster was lost {MAX_CRASHES + 1} times, so it is not tried "
    "again. The usual cause is too little memory; the Dask workers' logs have more.",
)
