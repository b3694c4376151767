"""What a job reads, and what is known of it once it has been checked."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

from foldwise.contract.jobs import JobRequest
from foldwise.contract.results import Finding, MetricName
from foldwise.ml.model import Model, unpickle_model
from foldwise.ml.preparation.table import StoredTable

Advance = Callable[[int], None]
"""Called, from any thread, with the number of steps just done."""


@dataclass(frozen=True)
class StoredModel:
    """A model as it is stored, which is loaded where it is needed."""

    id: str
    pickle: bytes
    metric: MetricName | None = None  # Of the job that trained it, unless that was deleted.

    @cached_property
    def model(self) -> Model:
        return unpickle_model(self.pickle)


@dataclass(frozen=True)
class Sources:
    """The stored things that a request names."""

    table: StoredTable
    test_set: StoredTable | None = None
    models: Sequence[StoredModel] = ()


@dataclass(frozen=True)
class Plan:
    """A job that is known to be runnable."""

    request: JobRequest  # With every default filled in.
    n_steps: int
    findings: list[Finding]
