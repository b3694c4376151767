"""Grown trees as a predictor."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from foldwise.ml.compiled.descend import LANES, add_votes
from foldwise.ml.compiled.layout import Integers, Records, Trees
from foldwise.ml.learners.base import Fitted
from foldwise.ml.preparation.features import Floats


@dataclass(frozen=True)
class FittedTrees(Fitted):
    """The mean, over one or more trees, of the class shares in the leaf that a row reaches."""

    roots: Integers
    nodes: Records
    counts: Records
    listed: NDArray[np.uint32]
    class_counts: Integers  # Of the training rows.

    def predict(self, values: Floats) -> Floats:
        votes = np.zeros((len(values), len(self.class_counts)))
        trees = Trees(self.roots, self.nodes, self.counts, self.listed)
        add_votes(trees, values, np.empty((3, LANES), np.uint32), votes)
        votes /= len(self.roots)
        return votes
