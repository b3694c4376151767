"""One fold of a job: what a learner may see, what it must predict, and how that scores."""

from typing import NamedTuple

import numpy as np

from foldwise.contract.jobs import JobRequest
from foldwise.ml.compiled.layout import Floats, Integers
from foldwise.ml.evaluation.problem import Problem
from foldwise.ml.evaluation.scorecard import Scorecard, score
from foldwise.ml.seeds import FINAL, FOLD, SCORED_ROWS, derive_seed


class FoldResult(NamedTuple):
    """What is kept of one model's work on one fold."""

    test: Scorecard
    train: Scorecard
    train_counts: Integers
    fit_seconds: float


class Fold:
    """It is the same for every learner and candidate, which makes their scores comparable."""

    def __init__(self, request: JobRequest, problem: Problem, index: int) -> None:
        self._problem = problem
        self._test = problem.splits[index].test
        self.train = problem.sample(problem.splits[index].train)
        self.is_final = len(self.train.rows) == len(problem.target.rows)
        """Whether it trains on every row, so that its model is the job's final one."""
        self.seed = derive_seed(request.seed, *([FINAL] if self.is_final else [FOLD, index]))
        self._scored = self.train.rows
        if request.train_score_rows != "all" and request.train_score_rows < len(self._scored):
            random = np.random.default_rng(derive_seed(request.seed, SCORED_ROWS, index))
            self._scored = np.sort(random.choice(self._scored, request.train_score_rows, False))
        self.values: Floats = problem.features.values[np.concatenate([self._test, self._scored])]
        """The rows to predict: the test rows, then the training rows that are scored."""

    def tested(self, probabilities: Floats) -> Floats:
        """The test rows' part of the probabilities of `values`."""
        return probabilities[: len(self._test)]

    def score(self, probabilities: Floats, fit_seconds: float) -> FoldResult:
        labels, decision = self._problem.labels, self._problem.decision
        tested = self.tested(probabilities)
        return FoldResult(
            test=score(labels[self._test], tested, decision),
            train=score(labels[self._scored], probabilities[len(tested) :], decision),
            train_counts=self.train.class_counts,
            fit_seconds=fit_seconds,
        )
