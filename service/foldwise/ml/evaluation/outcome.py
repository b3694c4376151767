"""What a job leaves."""

from dataclasses import dataclass, field

from foldwise.contract.jobs import Summary
from foldwise.contract.models import ModelDescription


@dataclass(frozen=True)
class Outcome:
    """In the form in which it is stored."""

    summary: Summary | None = None
    documents: dict[str, str] = field(default_factory=dict)  # JSON, by name.
    model: bytes = b""
    description: ModelDescription | None = None  # Of the model, if there is one.
    predictions: bytes | None = None
