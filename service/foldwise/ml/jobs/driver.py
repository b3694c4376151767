"""Checking and running a job of any kind. Nothing here or below knows a learner by name."""

from collections.abc import Callable
from typing import Any, NamedTuple

from foldwise.contract.applying import CompareModelsJob, PredictJob
from foldwise.contract.jobs import JobRequest
from foldwise.contract.limits import Limits
from foldwise.contract.mapping import ClusterJob, ProjectJob
from foldwise.contract.requests import CompareJob, SweepJob, TrainJob
from foldwise.ml.jobs.batch import plan_batch, run_batch
from foldwise.ml.jobs.cluster import plan_clustering, run_clustering
from foldwise.ml.jobs.compare import plan_comparison, run_comparison
from foldwise.ml.jobs.compare_models import plan_model_comparison, run_model_comparison
from foldwise.ml.jobs.crew import Crew, local_crew
from foldwise.ml.jobs.outcome import Outcome
from foldwise.ml.jobs.plan import Advance, Plan, Sources
from foldwise.ml.jobs.project import plan_projection, run_projection
from foldwise.ml.jobs.sweep import plan_sweep, run_sweep
from foldwise.ml.jobs.training import plan_training, run_training
from foldwise.ml.threads import ONE_THREAD, Threads

CELLS_FOR_THREADS = 1000
"""On fewer, the time is mostly Python's, and threads only take turns."""


class _Kind(NamedTuple):
    plan: Callable[[Any, Sources, Limits], Plan]
    run: Callable[..., Outcome]  # Takes a request, its sources, threads and an `Advance`.
    has_folds: bool = False  # If so, it also takes the crew that is to run them.


_KINDS: dict[type[JobRequest], _Kind] = {
    TrainJob: _Kind(plan_training, run_training, has_folds=True),
    SweepJob: _Kind(plan_sweep, run_sweep, has_folds=True),
    CompareJob: _Kind(plan_comparison, run_comparison, has_folds=True),
    ClusterJob: _Kind(plan_clustering, run_clustering),
    ProjectJob: _Kind(plan_projection, run_projection),
    CompareModelsJob: _Kind(plan_model_comparison, run_model_comparison),
    PredictJob: _Kind(plan_batch, run_batch),
}


def plan_job(request: JobRequest, sources: Sources, limits: Limits) -> Plan:
    """Refuse what cannot run. Only the columns that could cause a refusal are decoded."""
    return _KINDS[type(request)].plan(request, sources, limits)


def run_job(
    request: JobRequest,
    sources: Sources,
    threads: Threads,
    advance: Advance,
    crew: Crew = local_crew,
) -> Outcome:
    """Of a request that `plan_job` has filled in."""
    is_small = sources.table.n_rows * len(sources.table.columns) < CELLS_FOR_THREADS
    kind = _KINDS[type(request)]
    arguments = request, sources, ONE_THREAD if is_small else threads, advance
    return kind.run(*arguments, crew) if kind.has_folds else kind.run(*arguments)
