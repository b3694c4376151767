"""What a job leaves."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from foldwise.contract.candidates import Candidate
from foldwise.contract.jobs import JobRequest, Summary
from foldwise.contract.models import ModelDescription
from foldwise.contract.results import Finding


@dataclass(frozen=True)
class Outcome:
    """The large parts are in the form in which they are stored."""

    summary: Summary | None = None
    documents: dict[str, str] = field(default_factory=dict)  # JSON, by name.
    findings: Sequence[Finding] = ()
    candidates: Sequence[Candidate] = ()
    model: bytes = b""
    description: ModelDescription | None = None  # Of the model, if there is one.
    predictions: bytes | None = None
    parts: dict[int, tuple[JobRequest, Outcome]] = field(default_factory=dict)
    """By a candidate's `index`: the job that it amounts to, which is stored as one of its own."""

    @property
    def n_bytes(self) -> int:
        own = len(self.model) + len(self.predictions or b"")
        return own + sum(part.n_bytes for _, part in self.parts.values())
