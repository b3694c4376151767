"""Points in blocks that stay in the processor's cache, held in the form that multiplies fastest.

Weights and sums are (scored classes, dimensions + 1), with the intercepts last.
"""

from typing import NamedTuple

import numpy as np

from foldwise.ml.compiled.layout import Floats
from foldwise.ml.compiled.linear.sparse import (
    Differences,
    add_sparse_sums,
    fill_sparse_scores,
    list_differences,
)
from foldwise.ml.linear import add_weighted_sums, linear_scores
from foldwise.ml.preparation.vectors import Vectors

BLOCK_CELLS = 2**17
SAMPLED_ROWS = 32
SPARSE_COST = 6
"""Of a listed cell for each class, against reading a dense cell,"""
DENSE_COST = 0.2
"""and of a dense cell for each class."""


class DenseBlock(NamedTuple):
    points: Vectors

    def scores(self, weights: Floats) -> Floats:
        """(scored classes, rows)."""
        return linear_scores(self.points, weights)

    def add_sums(self, factors: Floats, sums: Floats) -> None:
        """Add the points, each times its entry in (scored classes, rows)."""
        add_weighted_sums(self.points, factors, sums)

    def squared(self) -> DenseBlock:
        return DenseBlock(self.points._replace(numbers=np.square(self.points.numbers)))


class SparseBlock(NamedTuple):
    """The same, where most cells hold their column's usual value. Centring makes that not 0."""

    usual: Floats  # (dimensions + 1,), ending in the intercept's 1.
    differences: Differences

    @classmethod
    def of(cls, points: Vectors, usual: Floats) -> SparseBlock:
        size = np.count_nonzero(points.numbers != usual) + np.count_nonzero(points.hot >= 0)
        starts = np.empty(len(points.numbers) + 1, np.int64)
        dimensions, amounts = np.empty(size + 1, np.uint32), np.empty(size + 1)
        list_differences(
            points.numbers, points.hot, usual, Differences(starts, dimensions, amounts)
        )
        whole = np.concatenate([usual, np.zeros(points.n_hot), [1.0]])
        return cls(whole, Differences(starts, dimensions[:size], amounts[:size]))

    def scores(self, weights: Floats) -> Floats:
        scores = np.empty((len(weights), len(self.differences.starts) - 1))
        fill_sparse_scores(self.differences, weights, scores)
        scores += (weights @ self.usual)[:, None]
        return scores

    def add_sums(self, factors: Floats, sums: Floats) -> None:
        sums += factors.sum(axis=1, keepdims=True) * self.usual
        add_sparse_sums(self.differences, np.ascontiguousarray(factors), sums)

    def squared(self) -> SparseBlock:
        _, dimensions, amounts = self.differences
        amounts = amounts * (amounts + (2 * self.usual).take(dimensions))
        return SparseBlock(np.square(self.usual), self.differences._replace(amounts=amounts))


def in_blocks(points: Vectors, n_scored: int) -> list[tuple[slice, DenseBlock | SparseBlock]]:
    """Each with the rows that it holds."""
    n_rows, n_numbers = points.numbers.shape
    sampled = points.numbers[:: -(-n_rows // SAMPLED_ROWS)]
    usual = np.sort(sampled, axis=0)[len(sampled) // 2]  # A value that most hold is the median.
    n_unusual = np.count_nonzero(sampled != usual) // len(sampled) + 1
    n_listed = n_unusual + points.hot.shape[1]
    is_sparse = SPARSE_COST * n_listed * n_scored < n_numbers * (1 + DENSE_COST * n_scored)
    size = max(BLOCK_CELLS // (n_scored + (n_listed if is_sparse else n_numbers) + 1), 256)
    spans = [slice(first, first + size) for first in range(0, n_rows, size)]
    if is_sparse:
        return [(rows, SparseBlock.of(points.take(rows), usual)) for rows in spans]
    return [(rows, DenseBlock(points.take(rows))) for rows in spans]
