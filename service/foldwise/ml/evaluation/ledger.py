"""Collecting a train job's test predictions, from any threads, in their stored order."""

import threading

import numpy as np

from foldwise.contract.evaluation import Bootstrap
from foldwise.ml.compiled.layout import Integers
from foldwise.ml.decision import Decision
from foldwise.ml.evaluation.predictions import NO_FOLD, OutOfFold
from foldwise.ml.evaluation.problem import Problem
from foldwise.ml.evaluation.scorecard import Tested


class Ledger:
    """One entry for each time that a row is tested: by repeat, then by row."""

    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        repeats = np.array([split.repeat for split in problem.splits], np.int64)
        self._first_keys = repeats * len(problem.labels)
        self._keys, self._folds = self._lay_out()
        self._rows = self._keys % len(problem.labels)
        self._predicted = np.empty_like(self._rows)
        self._probabilities = np.zeros((len(self._rows), len(problem.target.classes)), order="F")

    def add(self, index: int, tested: Tested) -> None:
        """Take some test rows of the repeat that fold `index` is in."""
        places = self._keys.searchsorted(self._first_keys[index] + tested.rows)
        self._predicted[places] = tested.predicted
        self._probabilities[places] = tested.probabilities

    def close(self, decision: Decision) -> OutOfFold:
        """`decision` labels what no single fold has labelled."""
        problem = self._problem
        dataset_rows = problem.dataset_rows[self._rows]
        return OutOfFold(
            row=dataset_rows,
            fold=self._folds,
            actual=problem.labels[self._rows],
            label=self._predicted,
            probabilities=self._probabilities,
            cells=[cells.gather(dataset_rows) for cells in problem.shown],
        )

    def _lay_out(self) -> tuple[Integers, Integers]:
        """Each entry's key, in order, and its fold."""
        splits = self._problem.splits
        sizes = [len(split.test) for split in splits]
        keys = np.concatenate([np.empty(0, np.int64), *(split.test for split in splits)])
        keys += np.repeat(self._first_keys, sizes)
        order = np.argsort(keys, kind="stable")
        return keys[order], np.repeat(np.arange(len(splits)), sizes)[order]


class MeanLedger(Ledger):
    """For a bootstrap: one entry for each row that was ever out of bag, the mean of its answers."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self._lock = threading.Lock()
        # Whole numbers of this add up exactly, so the order of the threads does not show.
        self._unit = 2.0 ** (len(problem.splits).bit_length() - 53)

    def add(self, index: int, tested: Tested) -> None:
        places = self._keys.searchsorted(tested.rows)
        with self._lock:
            self._probabilities[places] += np.rint(tested.probabilities / self._unit)

    def close(self, decision: Decision) -> OutOfFold:
        self._probabilities /= self._probabilities.sum(axis=1, keepdims=True)
        self._predicted = decision.decide(self._probabilities)
        return super().close(decision)

    def _lay_out(self) -> tuple[Integers, Integers]:
        is_tested = np.zeros(len(self._problem.labels), np.bool_)
        for split in self._problem.splits:
            is_tested[split.test] = True
        return np.flatnonzero(is_tested), np.full(is_tested.sum(), NO_FOLD)


def open_ledger(problem: Problem) -> Ledger:
    return MeanLedger(problem) if isinstance(problem.method, Bootstrap) else Ledger(problem)
