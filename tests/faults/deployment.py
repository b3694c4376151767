"""A running service, and the things that can go wrong with it."""

import signal
import time
from contextlib import ExitStack, contextmanager, suppress

import psutil

from tests.faults.disks import scratch_disk
from tests.postgres import running_cluster
from tests.servers import Processes

LEASE_SECONDS = 2
_SETTINGS = {"lease_seconds": LEASE_SECONDS, "threads": 1}
_LONGER_THAN_A_LEASE = 1.6 * LEASE_SECONDS


class Deployment:
    """On SQLite one `serve`. On PostgreSQL an API, and two workers with a slot each."""

    def __init__(self, processes, disk, cluster):
        self.url, self.disk = processes.database_url, disk
        self._processes, self._cluster = processes, cluster
        self.ever_started = []
        self.workers = [self._start_worker() for _ in range(2)] if cluster else []
        self._start_api()

    @property
    def faults(self):
        """Each takes a source of randomness, and returns once it has been put right."""
        common = [self.kill_api, self.kill_child, self.freeze_worker, self.fill_disk]
        return common + ([self.kill_worker, self.restart_postgresql] if self._cluster else [])

    def kill_api(self, _random):
        self.api.kill()
        self._start_api()

    def kill_worker(self, random):
        index = random.randrange(len(self.workers))
        self.workers[index].kill()
        self.workers[index] = self._start_worker()
        self.workers[index].await_log("Working")

    def kill_child(self, random):
        """The busiest, which is the one with a job if any has."""
        children = self._a_worker(random).descendants
        with suppress(psutil.NoSuchProcess):
            for child in children:
                child.cpu_percent()
            time.sleep(0.1)
            max(children, key=psutil.Process.cpu_percent).kill()

    def freeze_worker(self, random):
        worker = self._a_worker(random)
        worker.send_signal(signal.SIGSTOP)
        time.sleep(_LONGER_THAN_A_LEASE)
        worker.send_signal(signal.SIGCONT)

    def restart_postgresql(self, random):
        self._cluster.stop()
        time.sleep(random.uniform(0, _LONGER_THAN_A_LEASE))
        self._cluster.start()

    def fill_disk(self, random):
        with self.disk.full(self._cluster.processes if self._cluster else self._serve_alone):
            time.sleep(random.uniform(1, _LONGER_THAN_A_LEASE))
        if self._cluster:
            self._cluster.revive()

    def stop(self):
        """The exit codes of a graceful stop."""
        running = [self.api, *self.workers]
        for process in running:
            process.send_signal(signal.SIGTERM)
        return [process.exit_code() for process in running]

    def _a_worker(self, random):
        return random.choice(self.workers or [self.api])

    def _serve_alone(self):
        return [self.api.itself, *self.api.descendants]

    def _start_api(self):
        self.api = self._processes.serve(*["--no-worker"] * bool(self._cluster), **_SETTINGS)
        self.ever_started.append(self.api)

    def _start_worker(self):
        self.ever_started.append(self._processes.start("worker", job_slots=1, **_SETTINGS))
        return self.ever_started[-1]


@contextmanager
def deployed(folder, postgres_binaries, megabytes, may_mount=True):
    """On PostgreSQL if its binaries are given. Logs go into `folder`."""
    with ExitStack() as stack:
        disk = stack.enter_context(scratch_disk(megabytes, may_mount))
        cluster = None
        if postgres_binaries:
            cluster = stack.enter_context(running_cluster(postgres_binaries, disk.folder))
        url = cluster.new_database() if cluster else f"sqlite:///{disk.folder / 'foldwise.db'}"
        yield Deployment(stack.enter_context(Processes(folder, url)), disk, cluster)
