"""The weighted log loss of linear scores, with its slope and its curvature.

Weights are (scored classes, dimensions + 1), with the intercepts last.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from foldwise.ml.compiled.layout import Floats, Integers
from foldwise.ml.compiled.linear.products import add_hot_moments, add_hot_scores, add_hot_sums
from foldwise.ml.preparation.vectors import Vectors

BLOCK_CELLS = 2**16
"""Rows are taken in blocks that stay in the processor's cache."""


def linear_scores(points: Vectors, weights: Floats) -> Floats:
    """(scored classes, rows)."""
    first = points.numbers.shape[1]
    scores: Floats = weights[:, :first] @ points.numbers.T
    scores += weights[:, -1:]
    if points.n_hot:
        add_hot_scores(points.hot, first, weights, scores)
    return scores


class Curvature(NamedTuple):
    """The Hessian as the Kronecker product of two factors. For two classes that is exact."""

    classes: Floats  # (scored classes, scored classes), with a trace of 1.
    dimensions: Floats  # Second moments about `centre`: a lower triangle, or only its diagonal.
    centre: Floats
    total: float  # Of the intercepts.


class _Block(NamedTuple):
    points: Vectors
    labels: Integers
    row_weights: Floats


class LogLoss:
    """Of some points, whose labels count the classes that are present."""

    def __init__(self, points: Vectors, labels: Integers, row_weights: Floats | None) -> None:
        row_weights = np.ones(len(labels)) if row_weights is None else row_weights
        self._totals = np.bincount(labels, row_weights)
        n_scored = len(self._totals) if len(self._totals) > 2 else len(self._totals) - 1
        n_numbers = points.numbers.shape[1]
        self.shape = n_scored, n_numbers + points.n_hot + 1
        self.cost = len(labels) * (n_numbers + points.hot.shape[1]) * n_scored
        """The multiplications in scoring every row."""
        size = max(BLOCK_CELLS // (n_scored + n_numbers + 1), 64)
        self._blocks = [
            _Block(
                points._replace(numbers=points.numbers[rows], hot=points.hot[rows]),
                labels[rows],
                row_weights[rows],
            )
            for rows in (slice(first, first + size) for first in range(0, len(labels), size))
        ]

    def start(self) -> Floats:
        """The best weights that use no feature."""
        weights, logs = np.zeros(self.shape), np.log(self._totals)
        weights[:, -1] = logs - logs.mean() if len(logs) > 2 else logs[1:] - logs[0]
        return weights

    def measure(self, weights: Floats) -> tuple[float, Floats]:
        """The loss and its gradient."""
        loss, gradient = 0.0, np.zeros(self.shape)
        for (points, labels, row_weights), errors, losses in self._predict(weights):
            loss += float(losses @ row_weights)
            if len(errors) == 1:
                errors -= labels
            else:
                errors[labels, np.arange(len(labels))] -= 1
            errors *= row_weights
            _add_sums(points, errors, gradient)
        return loss, gradient

    def curvature(self, weights: Floats, in_full: bool) -> Curvature:
        n_scored, width = self.shape
        classes, sums = np.zeros((n_scored, n_scored)), np.zeros((1, width))
        moments = np.zeros((width - 1, width - 1) if in_full else width - 1)
        first = self._blocks[0].points.numbers.shape[1]
        for (points, _, row_weights), shares, _ in self._predict(weights):
            weighted = shares * row_weights
            classes += np.diag(weighted.sum(axis=1)) - weighted @ shares.T
            amounts = np.einsum("cr,cr->r", weighted, 1 - shares)
            _add_sums(points, amounts[None], sums)
            if in_full:
                scaled = points.numbers * np.sqrt(amounts)[:, None]
                moments[:first, :first] += scaled.T @ scaled
                add_hot_moments(points.hot, points.numbers, amounts, moments)
            else:
                moments[:first] += amounts @ np.square(points.numbers)
        if not in_full:
            moments[first:] = sums[0, first:-1]
        total = max(float(sums[0, -1]), 1e-100)
        centre = sums[0, :-1] / total
        moments -= total * (np.outer(centre, centre) if in_full else centre**2)
        return Curvature(classes / total, moments, centre, total)

    def _predict(self, weights: Floats) -> Iterator[tuple[_Block, Floats, Floats]]:
        """Each block, its (scored classes, rows) of probabilities, and each row's loss."""
        link = _logistic if len(weights) == 1 else _multinomial
        for block in self._blocks:
            yield block, *link(linear_scores(block.points, weights), block.labels)


def _logistic(scores: Floats, labels: Integers) -> tuple[Floats, Floats]:
    top = np.maximum(scores[0], 0)
    odds = np.exp(scores - top)
    total = odds[0] + np.exp(-top)
    return odds / total, np.log(total) + (top - scores[0] * labels)


def _multinomial(scores: Floats, labels: Integers) -> tuple[Floats, Floats]:
    scores -= scores.max(axis=0)
    own = scores[labels, np.arange(len(labels))]
    odds = np.exp(scores, out=scores)
    total = odds.sum(axis=0)
    odds *= 1 / total
    return odds, np.log(total) - own


def _add_sums(points: Vectors, amounts: Floats, sums: Floats) -> None:
    first = points.numbers.shape[1]
    sums[:, :first] += amounts @ points.numbers
    sums[:, -1] += amounts.sum(axis=1)
    if points.n_hot:
        add_hot_sums(points.hot, first, amounts, sums)
