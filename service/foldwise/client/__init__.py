"""The Python client of a running service."""

from foldwise.client.aliases import AliasCalls
from foldwise.client.datasets import DatasetCalls
from foldwise.client.failures import (
    Interrupted,
    JobFailed,
    PredictionWarning,
    ServiceFault,
    Unreachable,
)
from foldwise.client.jobs import JobCalls
from foldwise.client.models import ModelCalls
from foldwise.client.predicting import PredictCalls
from foldwise.client.results import ResultCalls

__all__ = ["Client", "Interrupted", "JobFailed", "PredictionWarning", "ServiceFault", "Unreachable"]


class Client(PredictCalls, DatasetCalls, JobCalls, ResultCalls, ModelCalls, AliasCalls):
    """The API as methods. One client keeps its connections open, and threads may share it."""
