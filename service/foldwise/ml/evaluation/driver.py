"""Running a job of any kind. Nothing here or below knows a learner by name."""

import dataclasses
from collections.abc import Callable

from foldwise.contract.jobs import JobRequest
from foldwise.contract.results import FINDINGS
from foldwise.ml.evaluation.outcome import Outcome
from foldwise.ml.evaluation.problem import Problem
from foldwise.ml.evaluation.sweep import run_sweep
from foldwise.ml.evaluation.training import run_training
from foldwise.ml.threads import ONE_THREAD, Threads

CELLS_FOR_THREADS = 1000
"""On fewer, the time is mostly Python's, and threads only take turns."""

_KINDS = {"train": run_training, "sweep": run_sweep}


def run_job(
    request: JobRequest, problem: Problem, threads: Threads, on_fit: Callable[[], None]
) -> Outcome:
    """`on_fit` is called, from any thread, as each model is done with."""
    threads = threads if problem.features.values.size >= CELLS_FOR_THREADS else ONE_THREAD
    outcome = _KINDS[request.kind](request, problem, threads, on_fit)
    if not problem.findings:
        return outcome
    findings = {"findings": FINDINGS.dump_json(problem.findings).decode()}
    return dataclasses.replace(outcome, documents=outcome.documents | findings)
