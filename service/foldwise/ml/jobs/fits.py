"""The tasks of a train job: one for each fold, and one for the final model."""

import time
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from foldwise.contract.evaluation import Bootstrap
from foldwise.contract.requests import TrainJob
from foldwise.ml.compiled.layout import Integers
from foldwise.ml.evaluation.assessment import FoldResult, assess
from foldwise.ml.evaluation.fold import Fold, scored_rows
from foldwise.ml.evaluation.problem import Problem
from foldwise.ml.evaluation.scorecard import Tested
from foldwise.ml.jobs.crew import Bench
from foldwise.ml.jobs.final_model import store_model
from foldwise.ml.jobs.outcome import Outcome
from foldwise.ml.jobs.training_report import FoldChoices
from foldwise.ml.notes import Notes
from foldwise.ml.procedure.fitting import Trained, follow_recipe
from foldwise.ml.procedure.recipe import Recipe
from foldwise.ml.seeds import FINAL, derive_seed


class Evaluated(NamedTuple):
    """A fold, without its model."""

    place: int
    tested: Tested
    kept: FoldResult | Tested
    choices: FoldChoices


class Final(NamedTuple):
    """The model that learned from all rows."""

    trained: Trained
    stored: Outcome
    own_answers: Tested | None  # For rows that it trained on, where the method needs them.


class Fit(NamedTuple):
    """What a task gives. The fold of a test set trains on all rows, and so has both parts."""

    notes: Notes
    fold: Evaluated | None
    final: Final | None


def fit_fold(request: TrainJob, recipe: Recipe, index: int, bench: Bench) -> Fit:
    problem, notes = bench.problem, Notes()
    fold = Fold(request, problem, index)
    started = time.perf_counter()
    trained = follow_recipe(recipe, replace(fold.train, notes=notes), fold.seed, bench.threads)
    fit_seconds = time.perf_counter() - started
    final = _as_final(request, recipe, problem, trained) if fold.is_final else None
    tested, kept = assess(problem, fold, trained.predict(fold.values), trained.decision)
    choices = FoldChoices(
        trained.chosen, trained.front.columns, trained.decision.threshold, fit_seconds
    )
    bench.advance(1)
    return Fit(notes, Evaluated(index, tested, kept, choices), final)


def fit_final(request: TrainJob, recipe: Recipe, bench: Bench) -> Fit:
    problem, notes = bench.problem, Notes()
    train = replace(problem.sample(np.arange(problem.n_trainable)), notes=notes)
    trained = follow_recipe(recipe, train, derive_seed(request.seed, FINAL), bench.threads)
    final = _as_final(request, recipe, problem, trained)
    bench.advance(1)
    return Fit(notes, None, final)


def _as_final(request: TrainJob, recipe: Recipe, problem: Problem, trained: Trained) -> Final:
    stored = store_model(request, problem, recipe, trained)
    return Final(trained, stored, _own_answers(request, problem, trained))


def _own_answers(request: TrainJob, problem: Problem, final: Trained) -> Tested | None:
    rows: Integers = np.arange(problem.n_trainable)
    if problem.leaves_one_out:
        rows = scored_rows(request, rows, 0)
    elif not isinstance(problem.method, Bootstrap):
        return None
    probabilities = final.predict(problem.features.values[rows])
    return Tested(rows, problem.labels[rows], final.decision.decide(probabilities), probabilities)
