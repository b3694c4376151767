"""Running a job: one procedure, on every fold and then on all rows. It knows no learner by name."""

import dataclasses
import pickle
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from foldwise.contract.jobs import JobRequest, Summary
from foldwise.contract.models import ModelDescription
from foldwise.contract.results import Finding, Metrics
from foldwise.ml.compiled.layout import Integers
from foldwise.ml.evaluation.predictions import OutOfFold
from foldwise.ml.evaluation.problem import Problem
from foldwise.ml.evaluation.report import FoldResult, report_metrics
from foldwise.ml.evaluation.scorecard import score
from foldwise.ml.learners import choose_learner
from foldwise.ml.learners.base import Fitted
from foldwise.ml.model import Header, Model
from foldwise.ml.preparation.features import Sample
from foldwise.ml.seeds import FINAL, FOLD, SCORED_ROWS, derive_seed
from foldwise.ml.threads import Threads


@dataclass(frozen=True)
class Outcome:
    """All that a job leaves, in the form in which it is stored."""

    model: bytes
    description: ModelDescription
    findings: list[Finding]
    summary: Summary | None = None
    metrics: str | None = None
    predictions: bytes | None = None


def run_job(
    request: JobRequest, problem: Problem, threads: Threads, on_fit: Callable[[], None]
) -> Outcome:
    """Evaluate and fit. `on_fit` is called, from any thread, as each model is done with."""
    run = _Run(request, problem, threads, on_fit)
    tasks = [partial(run.evaluate, fold) for fold in range(len(problem.splits))]
    # A fold that trains on every row has fitted the final model already.
    if len(problem.labels) == len(problem.target.rows):
        tasks.insert(0, partial(run.fit_final))
    threads.map(lambda task: task(), tasks)
    return run.outcome()


class _Run:
    """The state of one job. Each fold writes to its own part of it."""

    def __init__(
        self, request: JobRequest, problem: Problem, threads: Threads, on_fit: Callable[[], None]
    ) -> None:
        self._request, self._problem = request, problem
        self._threads, self._on_fit = threads, on_fit
        self._learner, self._params = choose_learner(request.learner)
        self._n_classes = len(problem.target.classes)
        self._tested, self._places = _lay_out(problem)
        self._folds: dict[int, FoldResult] = {}
        self._final: Outcome

    def fit_final(self) -> None:
        self._keep(self._fit(np.arange(len(self._problem.target.rows)), None)[1])
        self._on_fit()

    def evaluate(self, fold: int) -> None:
        problem, split = self._problem, self._problem.splits[fold]
        rows = split.train
        is_final = len(rows) == len(problem.target.rows)
        started = time.perf_counter()
        train, fitted = self._fit(rows, None if is_final else fold)
        fit_seconds = time.perf_counter() - started
        if is_final:
            self._keep(fitted)

        scored = self._rows_to_score(rows, fold)
        probabilities = fitted.predict(
            problem.features.values[np.concatenate([split.test, scored])]
        )
        on_test, on_train = probabilities[: len(split.test)], probabilities[len(split.test) :]
        self._tested.probabilities[self._places[fold]] = on_test
        self._tested.label[self._places[fold]] = problem.decision.decide(on_test)
        self._folds[fold] = FoldResult(
            test=score(problem.labels[split.test], on_test, problem.decision),
            train=score(problem.labels[scored], on_train, problem.decision),
            train_counts=train.class_counts,
            fit_seconds=fit_seconds,
        )
        self._on_fit()

    def outcome(self) -> Outcome:
        problem = self._problem
        if not problem.splits:
            return self._final
        folds = [self._folds[fold] for fold in range(len(problem.splits))]
        folds_per_repeat = sum(split.repeat == 0 for split in problem.splits)
        pool = bool(problem.target.counts.min() < folds_per_repeat)
        classes = problem.target.classes
        metrics = report_metrics(
            self._request, folds, self._tested, classes, problem.decision, pool
        )
        return dataclasses.replace(
            self._final,
            summary=_summarise(self._request, metrics),
            metrics=metrics.model_dump_json(),
            predictions=self._tested.to_parquet(),
        )

    def _fit(self, rows: Integers, fold: int | None) -> tuple[Sample, Fitted]:
        problem = self._problem
        train = Sample(problem.features, rows, problem.labels[rows], self._n_classes)
        seed = derive_seed(self._request.seed, *([FINAL] if fold is None else [FOLD, fold]))
        return train, self._learner.fit(train, self._params, seed, self._threads)

    def _rows_to_score(self, rows: Integers, fold: int) -> Integers:
        wanted = self._request.train_score_rows
        if wanted == "all" or wanted >= len(rows):
            return rows
        random = np.random.default_rng(derive_seed(self._request.seed, SCORED_ROWS, fold))
        return np.sort(random.choice(rows, wanted, replace=False, shuffle=False))

    def _keep(self, fitted: Fitted) -> None:
        problem = self._problem
        header = Header(
            learner=self._request.learner,
            target=problem.target.coder,
            decision=problem.decision,
            inputs=problem.inputs,
            n_rows=len(problem.target.rows),
        )
        model = Model(header, fitted)
        self._final = Outcome(pickle.dumps(model, protocol=4), model.describe(), problem.findings)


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


def _summarise(request: JobRequest, metrics: Metrics) -> Summary:
    metric = request.metric or "accuracy"
    test, baseline = metrics.test[metric], metrics.baseline[metric]
    return Summary(metric=metric, value=test.value, ci=test.ci, baseline=baseline.value)
