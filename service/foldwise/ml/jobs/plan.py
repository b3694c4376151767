"""What a job reads, and what is known of it once it has been checked."""

from collections.abc import Callable
from dataclasses import dataclass

from foldwise.contract.jobs import JobRequest
from foldwise.contract.results import Finding
from foldwise.ml.preparation.table import StoredTable

Advance = Callable[[int], None]
"""Called, from any thread, with the number of steps just done."""


@dataclass(frozen=True)
class Sources:
    """The stored things that a request names."""

    table: StoredTable
    test_set: StoredTable | None = None


@dataclass(frozen=True)
class Plan:
    """A job that is known to be runnable."""

    request: JobRequest  # With every default filled in.
    n_steps: int
    findings: list[Finding]
