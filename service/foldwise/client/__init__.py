"""The Python client of a running service."""

from foldwise.client.aliases import AliasCalls
from foldwise.client.failures import (
    DataWarning,
    Interrupted,
    JobFailed,
    ServiceFault,
    Unreachable,
)
from foldwise.client.predicting import PredictCalls

__all__ = ["Client", "DataWarning", "Interrupted", "JobFailed", "ServiceFault", "Unreachable"]


class Client(PredictCalls, AliasCalls):
    """The API as methods. One client keeps its connections open, and threads may share it."""
