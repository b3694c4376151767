"""How much independent evidence a job's test rows hold, whichever procedure answered them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from foldwise.contract.evaluation import Bootstrap, ByColumn
from foldwise.ml.compiled.layout import Floats, Integers
from foldwise.ml.evaluation.assessment import FoldResult
from foldwise.ml.evaluation.problem import Problem

MOST_BLOCKS = 100
"""A single split's jackknife leaves out one of this many blocks at a time."""


class Evidence(NamedTuple):
    """A unit is a group, or without groups a row. One that is tested again counts once."""

    rows: Floats  # Of each class.
    units: Floats  # That have a row of each class.
    n_units: int
    overlap: float  # Test rows for each training row, or 0 if the models are given.
    tested_per_trained: float  # Likewise, but all the distinct test rows for one fold's training.
    blocks: Integers | None  # In a single split, each test row's. No unit is in two.

    @property
    def discount(self) -> float:
        """What divides a count. A single split shows nothing of how its training rows vary."""
        return 1 if self.blocks is None else 1 + self.overlap

    def variance(self, among_parts: float, n_parts: int) -> float:
        """Of a value, from the variance among its folds (Nadeau and Bengio) or its blocks."""
        shared = self.overlap if self.blocks is None else self.overlap / n_parts
        return among_parts * (1 / n_parts + shared)


def weigh_evidence(
    problem: Problem, folds: Sequence[FoldResult], actual: Floats, models_are_given: bool
) -> Evidence:
    """`actual` counts each class's test rows over all of `folds`."""
    overlap = nominal = 0 if models_are_given else _overlap(problem, folds, actual.sum())
    if tested := folds[0].tested:
        rows, labels = tested.rows, tested.actual
    else:
        times_tested = np.zeros(len(problem.labels), np.int64)
        for split in problem.splits:
            times_tested[split.test] += 1
        rows = np.flatnonzero(times_tested)
        labels = problem.labels[rows]
        # Lopsided groups leave few ways to split, so repeats can share more rows than by chance.
        shared = float(times_tested @ (times_tested - 1) / actual.sum()) / max(len(folds) - 1, 1)
        overlap = max(overlap, shared / max(1 - shared, 0.01))
    n_classes, groups = len(actual), problem.layout.groups
    counts = np.bincount(labels, minlength=n_classes)
    # With `column` or a test set, any groups are those of the inner splits.
    if groups is None or isinstance(problem.method, ByColumn) or rows.max() >= len(groups):
        unit, units, n_units = np.arange(len(rows)), counts, len(rows)
    else:
        distinct, unit = np.unique(groups[rows], return_inverse=True)
        pairs = np.unique(unit * n_classes + labels)
        units, n_units = np.bincount(pairs % n_classes, minlength=n_classes), len(distinct)
    return Evidence(
        rows=counts.astype(np.float64),
        units=units.astype(np.float64),
        n_units=n_units,
        overlap=overlap,
        tested_per_trained=nominal * len(rows) * len(folds) / float(actual.sum()),
        blocks=_deal(n_units)[unit] if tested else None,
    )


def _overlap(problem: Problem, folds: Sequence[FoldResult], n_tested: float) -> float:
    n_trained = float(np.sum([fold.train_counts for fold in folds]))
    if isinstance(problem.method, Bootstrap):  # A row's copies are one row.
        n_trained = len(folds) * problem.n_trainable - n_tested
    return float(n_tested / n_trained)


def _deal(n_units: int) -> Integers:
    # At random, since a file's order may follow its labels.
    return np.random.default_rng(0).permutation(n_units) % MOST_BLOCKS
