"""On a Dask worker: a host for each job that it works on, and warm children for the next."""

import multiprocessing
import threading
import time
from collections import Counter
from functools import cache
from typing import Any

from foldwise.settings import Settings
from foldwise.worker.children import Children
from foldwise.worker.machine import job_memory_mb
from foldwise.worker.remote.host import Host
from foldwise.worker.remote.messages import Answer, Batch
from foldwise.worker.remote.station import Station

TIDY_SECONDS = 1.0

_opening = threading.Lock()


class Hosts:
    """A host stays between its job's batches, until the cluster has forgotten the job."""

    def __init__(self, station: Station) -> None:
        # A nanny's worker is daemonic, and so is denied children, lest it leave them orphaned.
        # These die with their parent.
        multiprocessing.current_process().daemon = False
        self._station, self._children = station, Children(station.n_threads)
        self._most_mb = job_memory_mb(Settings(), station.memory_bytes)
        self._lock = threading.Lock()
        self._hosts: dict[str, Host] = {}
        self._under_way: Counter[str] = Counter()  # Batches, by job.
        threading.Thread(target=self._keep_tidy, name="hosts", daemon=True).start()

    def run(self, batch: Batch) -> Answer:
        if batch.job not in self._hosts:
            self._tidy()  # The last job's child has the most compiled code loaded.
        with self._lock:
            host = self._hosts.get(batch.job)
            if host is None or not host.is_alive:
                host = Host(self._station, self._children, batch, self._most_mb)
                self._hosts[batch.job] = host
            self._under_way[batch.job] += 1
        try:
            return host.run(batch)
        finally:
            with self._lock:
                self._under_way -= Counter([batch.job])

    def _keep_tidy(self) -> None:
        while not self._station.is_closing:
            self._tidy()
            time.sleep(TIDY_SECONDS)
        self._children.close()

    def _tidy(self) -> None:
        with self._lock:
            keys = [host.visit_key for host in self._idle().values()]
        forgotten = self._station.forgotten(keys) if keys else set()
        with self._lock:
            for job, host in self._idle().items():
                if host.visit_key in forgotten or not host.is_alive:
                    self._hosts.pop(job).retire()

    def _idle(self) -> dict[str, Host]:
        return {job: host for job, host in self._hosts.items() if not self._under_way[job]}


def hosts_on(worker: Any) -> Hosts:
    """A Dask worker's own, which its first batch sets up."""
    with _opening:
        return _open(worker)


@cache
def _open(worker: Any) -> Hosts:
    return Hosts(Station(worker))
