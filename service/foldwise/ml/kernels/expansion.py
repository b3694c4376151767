"""Linear functions in a kernel's feature space, in the form in which a model stores them."""

from dataclasses import dataclass, replace

import numpy as np

from foldwise.ml.compiled.layout import Floats
from foldwise.ml.compiled.linear.products import add_hot_scores
from foldwise.ml.kernels.functions import Anchors, Kernel
from foldwise.ml.preparation.vectors import Vectoriser, Vectors

_BLOCK_BYTES = 2**20


@dataclass(frozen=True)
class Expansion:
    """Weighted sums of a row's kernel values with the anchors; if linear, of its own dimensions."""

    vectoriser: Vectoriser
    kernel: Kernel
    anchors: Anchors
    weights: Floats  # (functions, anchors or dimensions + 1), with the intercepts last.

    def __len__(self) -> int:
        return len(self.weights)

    def apply(self, values: Floats) -> Floats:
        """From (rows, features) to (functions, rows)."""
        return self.at(self.vectoriser.apply(values))

    def at(self, points: Vectors) -> Floats:
        """(functions, points)."""
        if not len(self.anchors):
            sums = self.of_terms(points.numbers)
            if points.n_hot:
                add_hot_scores(points.hot, points.numbers.shape[1], self.weights, sums)
            return sums
        sums = np.empty((len(self), len(points.numbers)))
        for rows, block in self.kernel.blocks(points, self.anchors, _BLOCK_BYTES):
            sums[:, rows] = self.of_terms(block)
        return sums

    def of_terms(self, terms: Floats) -> Floats:
        """From (points, the first so many terms) to (functions, points)."""
        # Large weights cancel. A matrix product would round a row by its place in the batch.
        products = np.matvec(self.weights[:, : terms.shape[1]], terms)
        sums: Floats = np.add(products.T, self.weights[:, -1:], order="C")
        return sums

    def mixed(self, mix: Floats, intercepts: Floats | float = 0.0) -> Expansion:
        """Other functions: (new, these) times these, plus `intercepts`."""
        weights = mix @ self.weights
        weights[:, -1] += intercepts
        return replace(self, weights=weights)
