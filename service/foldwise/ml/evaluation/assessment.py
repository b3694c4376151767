"""What is kept of one procedure's answers while its folds run, on any threads."""

from typing import NamedTuple

import numpy as np

from foldwise.ml.compiled.evaluation.scoring import loss_of_a_miss
from foldwise.ml.compiled.layout import Floats, Integers
from foldwise.ml.decision import Decision
from foldwise.ml.evaluation.fold import Fold
from foldwise.ml.evaluation.problem import Problem
from foldwise.ml.evaluation.scorecard import Scorecard, Tested, score


class FoldResult(NamedTuple):
    """One model's work on one fold. All of leave-one-out counts as one."""

    test: Scorecard
    train: Scorecard
    train_counts: Integers
    whole_accuracy: float = np.nan  # Of a bootstrap's model, on every row.
    tested: Tested | None = None  # Kept only if there is no other fold to tell the spread.
    miss_loss: float = np.nan  # Of `loss_of_a_miss`. Needed only without `tested`.


def assess(
    problem: Problem, fold: Fold, probabilities: Floats, decision: Decision
) -> tuple[Tested, FoldResult | Tested]:
    """From the probabilities of `fold.values`: the test rows' part, and what is to be kept."""
    test, scored, drawn = fold.answers(probabilities, decision)
    if problem.leaves_one_out:
        return test, test
    n_right = (test.actual == test.predicted).sum() + (drawn.actual == drawn.predicted).sum()
    return test, FoldResult(
        test=score(test, decision),
        train=score(scored, decision),
        train_counts=fold.train.class_counts,
        whole_accuracy=n_right / problem.n_trainable if len(drawn.rows) else np.nan,
        tested=test if len(problem.splits) == 1 else None,
        miss_loss=loss_of_a_miss(test.probabilities),
    )


class Assessment:
    """Folds are scored as they come. Those of leave-one-out are too small, and are gathered."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self._results: dict[int, FoldResult] = {}
        n_rows = problem.n_trainable if problem.leaves_one_out else 0
        self._gathered = Tested(
            rows=np.arange(n_rows),
            actual=problem.labels[:n_rows],
            predicted=np.empty(n_rows, np.int64),
            probabilities=np.empty((n_rows, len(problem.target.classes))),
        )

    def keep(self, index: int, kept: FoldResult | Tested) -> None:
        """Take what `assess` left of a fold."""
        if isinstance(kept, Tested):
            self.gather(kept)
        else:
            self._results[index] = kept

    def gather(self, tested: Tested) -> None:
        """Take the answers for some rows that were each left out."""
        self._gathered.predicted[tested.rows] = tested.predicted
        self._gathered.probabilities[tested.rows] = tested.probabilities

    def results(self, by_final_model: Tested | None = None) -> list[FoldResult]:
        """In the folds' order. Leave-one-out takes its training scores from the final model."""
        problem, gathered = self.problem, self._gathered
        if not problem.leaves_one_out:
            return [self._results[index] for index in range(len(problem.splits))]
        scored = by_final_model or gathered.part(slice(0))
        cards = score(gathered, problem.decision), score(scored, problem.decision)
        return [FoldResult(*cards, problem.target.counts, tested=gathered)]
