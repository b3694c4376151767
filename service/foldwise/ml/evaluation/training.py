"""A train job: one procedure, on every fold and then on all rows."""

import dataclasses
import pickle
import time
from collections.abc import Callable

import numpy as np

from foldwise.contract.jobs import JobRequest
from foldwise.ml.compiled.layout import Integers
from foldwise.ml.evaluation.fold import Fold, FoldResult
from foldwise.ml.evaluation.outcome import Outcome
from foldwise.ml.evaluation.predictions import OutOfFold
from foldwise.ml.evaluation.problem import Problem
from foldwise.ml.evaluation.report import report_metrics, summarise
from foldwise.ml.learners import choose_learner
from foldwise.ml.learners.base import Fitted
from foldwise.ml.model import Header, Model
from foldwise.ml.pipeline import Pipeline
from foldwise.ml.preparation.profile import profile_inputs
from foldwise.ml.seeds import FINAL, derive_seed
from foldwise.ml.threads import Threads


def run_training(
    request: JobRequest, problem: Problem, threads: Threads, on_fit: Callable[[], None]
) -> Outcome:
    """Evaluate, and fit the final model. Each fold writes to its own part of the predictions."""
    learner, params = choose_learner(request.learner)
    tested, places = _lay_out(problem)
    final: list[Outcome] = []
    results: dict[int, FoldResult] = {}

    def fit_final() -> None:
        train = problem.sample(np.arange(len(problem.target.rows)))
        fitted = learner.fit(train, params, derive_seed(request.seed, FINAL), threads)
        final.append(_pickled(request, problem, fitted))

    def evaluate(index: int) -> None:
        fold = Fold(request, problem, index)
        started = time.perf_counter()
        fitted = learner.fit(fold.train, params, fold.seed, threads)
        fit_seconds = time.perf_counter() - started
        if fold.is_final:
            final.append(_pickled(request, problem, fitted))
        probabilities = fitted.predict(fold.values)
        tested.probabilities[places[index]] = fold.tested(probabilities)
        tested.label[places[index]] = problem.decision.decide(fold.tested(probabilities))
        results[index] = fold.score(probabilities, fit_seconds)

    def run(index: int | None) -> None:
        fit_final() if index is None else evaluate(index)
        on_fit()

    folds = range(len(problem.splits))
    has_test_set = len(problem.labels) > len(problem.target.rows)
    threads.map(run, folds if has_test_set else [None, *folds])
    if not folds:
        return final[0]
    metrics = report_metrics(request, problem, [results[index] for index in folds])
    return dataclasses.replace(
        final[0],
        summary=summarise(request, metrics.test, metrics.baseline),
        documents={"metrics": metrics.model_dump_json()},
        predictions=tested.to_parquet(),
    )


def _pickled(request: JobRequest, problem: Problem, fitted: Fitted) -> Outcome:
    header = Header(
        learner=request.learner,
        target=problem.target.coder,
        decision=problem.decision,
        inputs=problem.inputs,
        n_rows=len(problem.target.rows),
        profiles=profile_inputs(
            problem.inputs, problem.features.values[: len(problem.target.rows)]
        ),
    )
    model = Model(header, Pipeline(fitted), None)
    return Outcome(model=pickle.dumps(model, protocol=4), description=model.describe())


def _lay_out(problem: Problem) -> tuple[OutOfFold, list[Integers]]:
    """Room for all test predictions, and the places of each fold's among them."""
    splits = problem.splits
    sizes = [len(split.test) for split in splits]
    rows = np.concatenate([np.empty(0, np.int64), *(split.test for split in splits)])
    repeats = np.repeat([split.repeat for split in splits], sizes)
    order = np.argsort(repeats * len(problem.labels) + rows, kind="stable")
    places = np.empty_like(order)
    places[order] = np.arange(len(order))
    dataset_rows = problem.dataset_rows[rows[order]]
    tested = OutOfFold(
        row=dataset_rows,
        fold=np.repeat(np.arange(len(splits)), sizes)[order],
        actual=problem.labels[rows[order]],
        label=np.empty_like(order),
        probabilities=np.empty((len(order), len(problem.target.classes)), order="F"),
        cells=[cells.gather(dataset_rows) for cells in problem.shown],
    )
    return tested, np.split(places, np.cumsum(sizes, dtype=np.int64)[:-1])
