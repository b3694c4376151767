"""Starting, reusing and killing the processes that run jobs."""

import multiprocessing
import threading

import psutil

from foldwise.worker import child

WATCH_SECONDS = 0.05
"""Between a supervisor's looks at its child."""

BLOATED_MB = 1024
"""A child that keeps this much after a job is replaced, to give the memory back."""

CROWDED_SHARE = 0.75
"""So is one that keeps this much of the next job's limit, against which it would count."""


class Child:
    """One process, and the pipe to it."""

    def __init__(self, n_threads: int) -> None:
        context = multiprocessing.get_context("spawn")
        self.pipe, theirs = context.Pipe()
        self._process = context.Process(target=child.main, args=(theirs, n_threads), daemon=True)
        self._process.start()
        theirs.close()
        self._usage = psutil.Process(self._process.pid)
        self.kept_mb = 0.0
        """What it still held after its last job, if it has had one."""

    @property
    def is_alive(self) -> bool:
        return self._process.is_alive()

    @property
    def memory_mb(self) -> float:
        try:
            return self._usage.memory_info().rss / 2**20
        except psutil.Error:
            return 0

    def stop(self) -> None:
        """End the process, but leave the pipe to whoever may be writing to it."""
        self._process.kill()

    def kill(self) -> None:
        self.stop()
        self._process.join()
        self.pipe.close()


class Children:
    """Idle children. Spares are kept ready while jobs run, since a new one takes a second."""

    def __init__(self, n_threads: int, n_spare: int = 1) -> None:
        self._n_threads, self._n_spare = n_threads, n_spare
        self._lock = threading.Lock()
        self._idle = [Child(n_threads) for _ in range(1 + n_spare)]

    def take(self, allowed_mb: int) -> Child:
        """The one used last, which has the most compiled code loaded, if it leaves the job room."""
        with self._lock:
            for idle in self._idle.copy():
                if not idle.is_alive or idle.kept_mb > CROWDED_SHARE * allowed_mb:
                    self._idle.remove(idle)
                    idle.kill()
            while len(self._idle) <= self._n_spare:
                self._idle.insert(0, Child(self._n_threads))
            return self._idle.pop()

    def give_back(self, used: Child) -> None:
        """Keep a child that has finished its job."""
        used.kept_mb = used.memory_mb
        if used.kept_mb > BLOATED_MB:
            used.kill()
            return
        with self._lock:
            self._idle.append(used)

    def close(self) -> None:
        with self._lock:
            while self._idle:
                self._idle.pop().kill()
