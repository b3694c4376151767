"""A fit's rows as the solvers take them, and what they give back."""

from typing import NamedTuple

import numpy as np

from foldwise.ml.compiled.kernels.state import REST
from foldwise.ml.compiled.layout import Floats, Integers
from foldwise.ml.learners.svm.params import SvmParams
from foldwise.ml.preparation.features import Sample
from foldwise.ml.preparation.vectors import Vectoriser, Vectors, fit_vectoriser


class Layout(NamedTuple):
    """The distinct training rows, class by class."""

    vectoriser: Vectoriser
    all_points: Vectors  # As in the sample, repeats included.
    places: Integers  # In the sample.
    points: Vectors
    starts: Integers  # (classes + 1,)
    weights: Floats  # The class's weight, times how often the row is repeated.
    machines: Integers  # (machines, 2): the class on the positive side, and the other or REST.

    @property
    def sizes(self) -> Integers:
        """How many rows each machine has."""
        counts = np.diff(self.starts)
        first, second = self.machines.T
        sizes: Integers = np.where(second == REST, counts.sum(), counts[first] + counts[second])
        return sizes


class Solution(NamedTuple):
    """Of some candidates."""

    coefficients: Floats  # (candidates, classes, points): see `filed_under`.
    reports: Floats  # (machines, candidates, 4)

    @classmethod
    def blank(cls, layout: Layout, n_candidates: int) -> Solution:
        return cls(
            np.zeros((n_candidates, len(layout.starts) - 1, len(layout.places))),
            np.zeros((len(layout.machines), n_candidates, 4)),
        )


def lay_out(train: Sample, params: SvmParams) -> Layout:
    vectoriser, points = fit_vectoriser(train, params.scale)
    _, places, repeats = np.unique(train.rows, return_index=True, return_counts=True)
    order = np.argsort(train.labels[places].astype(np.int32), kind="stable")
    places, weights = places[order], repeats[order].astype(np.float64)
    if train.class_weights is not None:
        weights *= train.class_weights[train.labels[places]]
    counts = np.bincount(train.labels[places], minlength=train.n_classes)
    present = np.flatnonzero(counts)
    if params.multiclass == "ovr" and len(present) > 2:
        machines = np.c_[present, np.full(len(present), REST)]
    else:
        machines = present[np.c_[np.triu_indices(len(present), 1)]]
    starts = np.cumsum([0, *counts])
    return Layout(vectoriser, points, places, points.take(places), starts, weights, machines)


def machine_table(machines: Integers, n_classes: int) -> Integers:
    """A coefficient's machine, by its point's class and the class it is filed under; or -1."""
    table, (first, second) = np.full((n_classes, n_classes), -1), machines.T
    if (second == REST).any():
        table[:, first] = np.arange(len(machines))
    else:
        table[first, second] = table[second, first] = np.arange(len(machines))
    return table


def filed_under(starts: Integers, first: int, second: int) -> list[tuple[int, slice]]:
    """Where a machine's coefficients are in (classes, points)."""
    if second == REST:
        return [(first, slice(0, starts[-1]))]
    return [
        (second, slice(*starts[first : first + 2])),
        (first, slice(*starts[second : second + 2])),
    ]
