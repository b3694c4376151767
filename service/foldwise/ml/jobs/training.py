"""A train job: one recipe, on every fold and then on all rows."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from foldwise.contract.evaluation import Bootstrap
from foldwise.contract.limits import Limits
from foldwise.contract.requests import TrainJob
from foldwise.contract.results import Finding
from foldwise.ml.compiled.layout import Integers
from foldwise.ml.evaluation.assessment import Assessment
from foldwise.ml.evaluation.fold import Fold, scored_rows
from foldwise.ml.evaluation.ledger import open_ledger
from foldwise.ml.evaluation.problem import Problem, load_problem
from foldwise.ml.evaluation.report import FoldTable, summarise
from foldwise.ml.evaluation.scorecard import Tested
from foldwise.ml.findings.data import about_data
from foldwise.ml.findings.grid import about_grid
from foldwise.ml.findings.scores import about_scores
from foldwise.ml.jobs.final_model import store_model
from foldwise.ml.jobs.outcome import Outcome
from foldwise.ml.jobs.plan import Advance, Plan, Sources
from foldwise.ml.jobs.planning import plan_experiment
from foldwise.ml.jobs.training_report import FoldChoices, report_training
from foldwise.ml.procedure.fitting import Trained, follow_recipe
from foldwise.ml.procedure.left_out import answer_left_out
from foldwise.ml.procedure.recipe import read_recipe
from foldwise.ml.seeds import FINAL, derive_seed
from foldwise.ml.threads import Threads


def plan_training(request: TrainJob, sources: Sources, limits: Limits) -> Plan:
    planned = plan_experiment(request, sources, limits, lambda _shape: [request.learner])
    filled = planned.request.model_copy(update={"learner": planned.learners[0]})
    return Plan(filled, planned.n_folds + (sources.test_set is None), planned.findings)


def run_training(
    request: TrainJob, sources: Sources, threads: Threads, advance: Advance
) -> Outcome:
    problem = load_problem(request, sources.table, sources.test_set)
    # The look at the data comes last, to a thread that the folds have left idle.
    training = Training(request, problem, threads, advance)
    about_table: list[Finding] = []
    outcome = training.run(lambda: about_table.extend(about_data(request, problem))).outcome
    return replace(outcome, findings=[*about_table, *outcome.findings])


@dataclass(frozen=True)
class Result:
    """A train job's outcome, and what a comparison needs beside it."""

    outcome: Outcome
    final: Trained
    table: FoldTable | None = None
    choices: Sequence[FoldChoices] = ()


class Training:
    """Each fold writes to its own part of what is collected."""

    def __init__(
        self, request: TrainJob, problem: Problem, threads: Threads, advance: Advance
    ) -> None:
        self._request, self._problem = request, problem
        self._threads, self._advance = threads, advance
        self._recipe = read_recipe(request, problem)
        self._assessment = Assessment(problem)
        self._ledger = open_ledger(problem)
        self._choices: dict[int, FoldChoices] = {}
        self._final: list[tuple[Trained, Outcome]] = []

    def run(self, *beside: Callable[[], None]) -> Result:
        problem, recipe = self._problem, self._recipe
        has_test_set = len(problem.labels) > problem.n_trainable
        folds = self._folds_to_fit()
        fits = folds if has_test_set else [None, *folds]
        tasks: list[Callable[[], None]] = [*(partial(self._fit, index) for index in fits), *beside]
        self._threads.map(lambda work: work(), tasks)
        final, stored = self._final[0]
        scores = [trial.score for trial in final.trials]
        found = problem.notes.findings()
        found += about_grid(self._request.learner, recipe.grid, scores, recipe.metric)
        if not problem.splits:
            return Result(replace(stored, findings=found), final)

        own_answers = self._own_answers(final)
        table = FoldTable(problem, self._assessment.results(own_answers))
        choices = [self._choices[index] for index in folds]
        thresholds = [one.threshold for one in choices if one.threshold is not None]
        mean = float(np.mean(thresholds)) if recipe.tunes_threshold else None
        tested = self._ledger.close(recipe.decision.at(mean))
        metrics = report_training(recipe, table, choices, final, tested, own_answers)
        interpolates = recipe.learner.interpolates(recipe.grid[final.chosen])
        outcome = replace(
            stored,
            summary=summarise(recipe.metric, metrics.test, metrics.baseline),
            documents={"metrics": metrics.model_dump_json()},
            findings=[*found, *about_scores(table, metrics, recipe.metric, interpolates)],
            predictions=tested.to_parquet(),
        )
        return Result(outcome, final, table, choices)

    def _folds_to_fit(self) -> list[int]:
        """All, less those that the learner can answer without a fit."""
        if len(self._recipe.grid) > 1:
            return list(range(len(self._problem.splits)))
        known, folds = answer_left_out(self._recipe, self._problem)
        for tested in known:
            self._assessment.gather(tested)
            self._ledger.add(0, tested)
        self._advance(len(self._problem.splits) - len(folds))
        return folds

    def _fit(self, index: int | None) -> None:
        if index is None:
            train = self._problem.sample(np.arange(self._problem.n_trainable))
            seed = derive_seed(self._request.seed, FINAL)
            self._keep_as_final(follow_recipe(self._recipe, train, seed, self._threads))
        else:
            self._evaluate(Fold(self._request, self._problem, index))
        self._advance(1)

    def _evaluate(self, fold: Fold) -> None:
        started = time.perf_counter()
        trained = follow_recipe(self._recipe, fold.train, fold.seed, self._threads)
        fit_seconds = time.perf_counter() - started
        if fold.is_final:
            self._keep_as_final(trained)
        tested = self._assessment.add(fold, trained.predict(fold.values), trained.decision)
        self._ledger.add(fold.index, tested)
        self._choices[fold.index] = FoldChoices(
            trained.chosen, trained.front.columns, trained.decision.threshold, fit_seconds
        )

    def _keep_as_final(self, trained: Trained) -> None:
        self._final.append(
            (trained, store_model(self._request, self._problem, self._recipe, trained))
        )

    def _own_answers(self, final: Trained) -> Tested | None:
        """The final model's, for rows that it trained on, where the method needs them."""
        problem = self._problem
        rows: Integers = np.arange(problem.n_trainable)
        if problem.leaves_one_out:
            rows = scored_rows(self._request, rows, 0)
        elif not isinstance(problem.method, Bootstrap):
            return None
        probabilities = final.predict(problem.features.values[rows])
        return Tested(
            rows, problem.labels[rows], final.decision.decide(probabilities), probabilities
        )
