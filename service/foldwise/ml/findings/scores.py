"""What a job's scores give reason to say."""

from collections.abc import Sequence

from foldwise.contract.requests import CompareJob, SweepJob, TrainJob
from foldwise.contract.results import Candidate, Finding, Metrics
from foldwise.ml.evaluation.report import FoldTable
from foldwise.ml.learners.base import Params


def about_training(
    request: TrainJob, chosen: Params, scores: tuple[FoldTable, Metrics] | None
) -> list[Finding]:
    return []


def about_sweep(request: SweepJob, best: FoldTable, ranked: Sequence[Candidate]) -> list[Finding]:
    return []


def about_comparison(request: CompareJob, best: FoldTable) -> list[Finding]:
    return []
