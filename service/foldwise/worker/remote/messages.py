"""What passes between a job's child, a Dask worker and that worker's child.

Tasks, rows and results are pickled at the two ends, so that the Dask worker never loads the engine.
"""

from dataclasses import dataclass
from typing import NamedTuple

from foldwise.contract.jobs import JobError
from foldwise.errors import FoldwiseError

TOPIC = "foldwise"
"""Of Dask's events. Jobs share it, since the scheduler never forgets a topic."""

PULSE_SECONDS = 1.0
"""A Dask worker that is at work on a job says so at least this often."""


@dataclass(frozen=True)
class Batch:
    """Some tasks of one attempt at a job."""

    key: str  # Dask's, for the task that carries it.
    job: str
    visit_key: str  # Dask's, for the bytes of the job's `Visit`.
    memory_limit_mb: int | None
    tasks: bytes


@dataclass(frozen=True)
class Visit:
    """To a Dask worker's child, before a job's `Batch`es. A None comes after them."""

    job: bytes  # Its request and its sources.


@dataclass(frozen=True)
class Done:
    """A batch's results, and the seconds that they took."""

    results: bytes
    seconds: float


@dataclass(frozen=True)
class Lost:
    """A batch that should be sent again."""

    is_crash: bool  # If so, the batch itself may be the cause.


Answer = Done | Lost | FoldwiseError | JobError
"""A `FoldwiseError` is a task's own. A `JobError` ends the job."""


class Pulse(NamedTuple):
    """An event from a Dask worker: what one of its children has done for a job."""

    job: str
    host: str
    done: int
    stage: str
