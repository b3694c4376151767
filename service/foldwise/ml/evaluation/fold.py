"""One fold of a job: what a learner may see, and what it must predict."""

import numpy as np

from foldwise.contract.evaluation import Bootstrap
from foldwise.contract.requests import Experiment
from foldwise.ml.compiled.layout import Floats, Integers
from foldwise.ml.decision import Decision
from foldwise.ml.evaluation.problem import Problem
from foldwise.ml.evaluation.scorecard import Tested
from foldwise.ml.seeds import FINAL, FOLD, SCORED_ROWS, derive_seed


class Fold:
    """It is the same for every learner and candidate, which makes their scores comparable."""

    def __init__(self, request: Experiment, problem: Problem, index: int) -> None:
        self.index, self._labels = index, problem.labels
        split = problem.splits[index]
        self.train = problem.training_sample(split)
        self.is_final = problem.has_test_set
        """Whether it trains on every row, so that its model is the job's final one."""
        self.seed = derive_seed(request.seed, *([FINAL] if self.is_final else [FOLD, index]))
        self._n_test = len(split.test)
        scored = self.train.rows[:0]
        if not problem.leaves_one_out:
            scored = scored_rows(request, self.train.rows, index)
        self._n_scored = len(scored)
        # A bootstrap's estimates need every row's answer, so the rows drawn come last, once each.
        is_drawn = isinstance(problem.method, Bootstrap) and request.kind != "sweep"
        drawn = np.unique(self.train.rows) if is_drawn else scored[:0]
        self._rows = np.concatenate([split.test, scored, drawn])
        self.values: Floats = problem.features.values.take(self._rows, axis=0)
        """The rows to predict: the test rows, then the training rows that are scored."""

    def answers(self, probabilities: Floats, decision: Decision) -> tuple[Tested, Tested, Tested]:
        """From the probabilities of `values`: the test rows, the scored ones, and those drawn."""
        actual, predicted = self._labels[self._rows], decision.decide(probabilities)
        whole = Tested(self._rows, actual, predicted, probabilities)
        first, second = self._n_test, self._n_test + self._n_scored
        parts = slice(first), slice(first, second), slice(second, None)
        test, scored, drawn = map(whole.part, parts)
        return test, scored, drawn


def scored_rows(request: Experiment, rows: Integers, index: int) -> Integers:
    """The training rows that a model's `train` scores are of."""
    if request.train_score_rows == "all" or request.train_score_rows >= len(rows):
        return rows
    random = np.random.default_rng(derive_seed(request.seed, SCORED_ROWS, index))
    return np.sort(random.choice(rows, request.train_score_rows, replace=False))
