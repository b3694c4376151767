"""The weighted log loss of linear scores, with its slope and its curvature.

Weights are (scored classes, dimensions + 1), with the intercepts last.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from foldwise.ml.compiled.layout import Floats, Integers
from foldwise.ml.learners.logistic.blocks import in_blocks
from foldwise.ml.preparation.vectors import Vectors

Mask = NDArray[np.bool_]
Shares = NDArray[np.float32]
"""Probabilities, (scored classes, rows). NumPy's exponential is far faster in single precision."""

LOWEST_SCORE = -60.0
"""Odds are kept above the subnormal numbers, which are slow."""


class LogLoss:
    """Of some points, whose labels count the classes that are present."""

    def __init__(self, points: Vectors, labels: Integers, row_weights: Floats | None) -> None:
        self.points, self.n_rows, self._labels = points, len(labels), labels
        self.row_weights = np.ones(len(labels)) if row_weights is None else row_weights
        self._totals = np.bincount(labels, self.row_weights)
        n_scored = len(self._totals) if len(self._totals) > 2 else len(self._totals) - 1
        self.shape = n_scored, points.numbers.shape[1] + points.n_hot + 1
        self._blocks = in_blocks(points, n_scored)

    def start(self) -> Floats:
        """The best weights that use no feature."""
        weights, logs = np.zeros(self.shape), np.log(self._totals)
        weights[:, -1] = logs - logs.mean() if len(logs) > 2 else logs[1:] - logs[0]
        return weights

    def measure(self, weights: Floats) -> tuple[float, Floats, Shares]:
        """The loss, its gradient, and the probabilities."""
        link = _logistic if len(weights) == 1 else _multinomial
        loss, gradient = 0.0, np.zeros(self.shape)
        shares = np.empty((len(weights), self.n_rows), np.float32)
        for rows, block in self._blocks:
            scores = block.scores(weights)
            losses, errors = link(scores, self._labels[rows], shares[:, rows])
            loss += float(losses @ self.row_weights[rows])
            errors *= self.row_weights[rows]
            block.add_sums(errors, gradient)
        return loss, gradient, shares

    def diagonal(self, shares: Shares) -> Floats:
        """Of the Hessian, in the shape of the weights."""
        sums = np.zeros(self.shape)
        for rows, block in self._blocks:
            block.squared().add_sums(self.bends(shares, rows), sums)
        return sums

    def leverages(self, shares: Shares, diagonal: Floats) -> Floats:
        """Each row's parts of the entries of `diagonal`, added up."""
        inverse = 1 / diagonal
        parts = (
            block.squared().scores(inverse) * self.bends(shares, rows)
            for rows, block in self._blocks
        )
        return np.concatenate([part.sum(axis=0) for part in parts])

    def bends(self, shares: Shares, rows: slice | Integers) -> Floats:
        """(scored classes, rows): the curvature of each row's loss in its scores."""
        return shares[:, rows] * (1 - shares[:, rows]) * self.row_weights[rows]


def _logistic(scores: Floats, labels: Integers, shares: Shares) -> tuple[NDArray[Any], Floats]:
    """Fill `shares`. Gives each row's loss, and its slope in the scores."""
    signs = 1.0 - 2 * labels
    against = scores * signs
    odds = np.exp(against.clip(LOWEST_SCORE, -LOWEST_SCORE).astype(np.float32))
    shares[:] = odds / (1 + odds)  # Of the wrong class. The curvature is the same for either.
    losses = np.log1p(odds[0]) + np.maximum(against[0] + LOWEST_SCORE, 0)
    return losses, shares * signs


def _multinomial(scores: Floats, labels: Integers, shares: Shares) -> tuple[NDArray[Any], Floats]:
    """The same for three classes or more. `scores` is overwritten."""
    actual = labels * len(labels) + np.arange(len(labels))
    scores -= scores.max(axis=0)
    own = scores.ravel()[actual]
    scores[:] = np.exp(np.maximum(scores, LOWEST_SCORE, out=scores).astype(np.float32))
    total = scores.sum(axis=0)
    scores *= 1 / total
    shares[:] = scores
    scores.ravel()[actual] -= 1
    return np.log(total) - own, scores
