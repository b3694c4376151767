"""The task that Dask runs. It must make sense to a worker of any version, or of none."""

import pickle
from typing import Any

from foldwise.worker.remote.versions import differences, installed


class Call:
    """Its pickle runs a batch when loaded.

    So the task is `pickle.loads` and some bytes, which a scheduler without Foldwise can pass on.
    On a worker without it, the task raises `ImportError`, and the worker's connection is unharmed.
    """

    def __init__(self, batch: object) -> None:
        self._batch = pickle.dumps(batch)

    def __reduce__(self) -> tuple[Any, ...]:
        return run_batch, (installed(), self._batch)


def run_batch(versions: dict[str, str], batch: bytes) -> object:
    """An `Answer`. Nothing of the batch is read unless the versions agree."""
    from distributed import get_worker

    worker = get_worker()
    if found := differences(versions):
        raise ImportError(f"The one at {worker.address} has {'; '.join(found)}")

    from foldwise.worker.remote.hosts import hosts_on

    return hosts_on(worker).run(pickle.loads(batch))
