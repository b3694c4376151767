"""A Dask scheduler and its workers, as real processes that listen on loopback only."""

import os
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import psutil

HOST = "127.0.0.1"
# Without a dashboard there is still a small HTTP server, which by default listens everywhere.
LOOPBACK = "--host", HOST, "--no-dashboard", "--dashboard-address", f"{HOST}:0"
PATIENCE = 300


class DaskProcess:
    """One `dask` command."""

    def __init__(self, log: Path, arguments: list[str], environment: dict[str, str]) -> None:
        self._log = log
        variables = {"DASK_TEMPORARY_DIRECTORY": str(log.parent), "PYTHONDONTWRITEBYTECODE": ""}
        with log.open("wb") as file:
            self.process = psutil.Popen(
                [sys.executable, "-m", "dask", *arguments],
                env={**os.environ, **variables, **environment},
                stdin=subprocess.DEVNULL,
                stdout=file,
                stderr=file,
            )

    @property
    def log(self) -> str:
        return self._log.read_text(encoding="utf-8", errors="replace")

    def await_log(self, words: str) -> None:
        deadline = time.monotonic() + PATIENCE
        while words not in self.log:
            if self.process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"Dask did not say {words!r}:\n{self.log}")
            time.sleep(0.02)

    def kill(self) -> None:
        """With everything that it started."""
        if self.process.poll() is None:
            for process in [self.process, *self.process.children(recursive=True)]:
                with suppress(psutil.NoSuchProcess):
                    process.kill()
            self.process.wait()


class DaskCluster(ExitStack):
    """An address, at which nothing listens at first. Closing it kills what was started."""

    def __init__(self, folder: Path) -> None:
        super().__init__()
        self._folder, self._n_started = folder, 0
        with socket.create_server((HOST, 0)) as listener:
            self._port = listener.getsockname()[1]
        self.address = f"tcp://{HOST}:{self._port}"

    def start_scheduler(self) -> DaskProcess:
        scheduler = self._start(["scheduler", "--port", str(self._port)], {})
        scheduler.await_log("Scheduler at")
        return scheduler

    def start_worker(self, *options: str, **environment: str) -> DaskProcess:
        worker = self._start(["worker", self.address, *options], environment)
        worker.await_log("Registered to")
        return worker

    def _start(self, arguments: list[str], environment: dict[str, str]) -> DaskProcess:
        self._n_started += 1
        log = self._folder / f"dask-{self._n_started}.log"
        started = DaskProcess(log, [*arguments, *LOOPBACK], environment)
        self.callback(started.kill)
        return started
