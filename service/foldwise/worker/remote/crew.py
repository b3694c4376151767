"""In the job's own child: dealing its tasks to a Dask cluster, whatever happens to that."""

import pickle
import threading
import time
import uuid
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING, Any

from foldwise.ml.jobs.crew import Bench, FoldTask
from foldwise.worker.child import COMPILING, TRAINING, WAITING, Task
from foldwise.worker.progress import Progress
from foldwise.worker.remote.backlog import Backlog
from foldwise.worker.remote.messages import PULSE_SECONDS, Batch, Done, Lost, Pulse

if TYPE_CHECKING:
    from foldwise.worker.remote.link import Link, Sent

LOOK_SECONDS = 0.25
"""Between looks at the cluster, while no batch ends."""

SILENT_SECONDS = 3 * PULSE_SECONDS
"""With no pulse for this long, no Dask worker is at work on the job."""


class DaskCrew:
    """Keeps one batch out for each thread of the cluster, so that jobs take turns there.

    It connects at its first tasks. Results that have come in outlast any loss of the cluster.
    """

    def __init__(self, address: str, task: Task, progress: Progress) -> None:
        self._address, self._task, self._progress = address, task, progress
        self._job = uuid.uuid4().hex
        self._link: Link | None = None
        self._out: dict[range, Sent] = {}
        self._news = threading.Event()
        self._steps: dict[str, int] = {}  # By host.
        self._compiling: dict[str, float] = {}  # By host: when it last said so.
        self._heard_at = 0.0

    def __call__[Result](
        self,
        bench: Bench,
        tasks: Sequence[FoldTask[Result]],
        take: Callable[[Result], None],
        beside: Sequence[Callable[[], None]] = (),
    ) -> None:
        backlog = Backlog(len(tasks))
        with ThreadPoolExecutor(1, "beside") as pool:
            meanwhile = [pool.submit(work) for work in beside]
            while backlog or self._out:
                self._deal(tasks, backlog)
                self._news.wait(LOOK_SECONDS)
                self._news.clear()
                self._collect(backlog, take)
            self._progress.on_cluster(TRAINING)
            backlog.raise_first_refusal()
            for future in meanwhile:
                future.result()

    def close(self) -> None:
        if self._link:
            self._link.close()
        self._link = None

    def _deal(self, tasks: Sequence[FoldTask[Any]], backlog: Backlog) -> None:
        try:
            self._link = self._link or self._connect()
            reason = self._fill(self._link, tasks, backlog)
        except OSError as error:
            reason = f"cannot reach the Dask scheduler at {self._address} ({error})"
            self._progress.on_cluster(WAITING, reason)
            self.close()
            while self._out:
                backlog.record(self._out.popitem()[0], Lost(is_crash=False))
        if reason:
            self._progress.on_cluster(WAITING, reason)

    def _connect(self) -> Link:
        if not self._progress.is_waiting:
            self._progress.on_cluster(WAITING)
        from foldwise.worker.remote.link import Link

        link = Link(self._address, self._on_pulse)
        self._heard_at = time.monotonic()
        return link

    def _fill(self, link: Link, tasks: Sequence[FoldTask[Any]], backlog: Backlog) -> str | None:
        """Send a batch for each free thread, and say why if the job is at a standstill."""
        n_threads = link.count_threads()
        if n_threads is None:
            return self._if_silent(f"the Dask scheduler at {self._address} does not answer")
        if n_threads == 0:
            self._heard_at = time.monotonic()
            return f"the Dask scheduler at {self._address} has no workers"
        request, sources = self._task.request, self._task.sources
        visit_key = link.share(lambda: pickle.dumps((request, sources)))
        if not self._out:
            self._heard_at = time.monotonic()
        while backlog and len(self._out) < n_threads:
            places = backlog.next_batch(n_threads)
            key = f"foldwise-folds-{uuid.uuid4().hex}"
            some = pickle.dumps(tasks[places.start : places.stop])
            batch = Batch(key, self._job, visit_key, request.memory_limit_mb, some)
            try:
                self._out[places] = link.submit(batch, self._news.set)
            except OSError:
                backlog.record(places, Lost(is_crash=False))
                raise
        return self._if_silent("every Dask worker is busy with other work, or silent")

    def _if_silent(self, reason: str) -> str | None:
        return reason if time.monotonic() - self._heard_at > SILENT_SECONDS else None

    def _collect(self, backlog: Backlog, take: Callable[[Any], None]) -> None:
        for places, sent in list(self._out.items()):
            if (answer := sent.answer()) is None:
                continue
            del self._out[places]
            backlog.record(places, answer)
            if isinstance(answer, Done):
                self._heard_at = time.monotonic()
                for result in pickle.loads(answer.results):
                    take(result)

    def _on_pulse(self, pulse: Pulse) -> None:
        """On the Dask client's thread."""
        if pulse.job != self._job:
            return
        self._heard_at = now = time.monotonic()
        self._compiling[pulse.host] = now if pulse.stage == COMPILING else 0.0
        is_compiling = now - max(self._compiling.values()) < SILENT_SECONDS
        self._progress.advance(pulse.done - self._steps.get(pulse.host, 0))
        self._progress.on_cluster(COMPILING if is_compiling else TRAINING)
        self._steps[pulse.host] = pulse.done
