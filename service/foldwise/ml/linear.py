"""Products of points with weights, which are (functions, dimensions + 1), intercepts last."""

import numpy as np

from foldwise.ml.compiled.layout import Floats
from foldwise.ml.compiled.linear.moments import add_hot_moments
from foldwise.ml.compiled.linear.products import add_hot_scores, add_hot_sums
from foldwise.ml.preparation.vectors import Vectoriser, Vectors


def linear_scores(points: Vectors, weights: Floats) -> Floats:
    """(functions, rows)."""
    first = points.numbers.shape[1]
    scores: Floats = weights[:, :first] @ points.numbers.T
    scores += weights[:, -1:]
    if points.n_hot:
        add_hot_scores(points.hot, first, weights, scores)
    return scores


def linear_terms(
    vectoriser: Vectoriser, points: Vectors, weights: Floats, n_features: int
) -> Floats:
    """(rows, features, functions): each feature's part of the scores. No intercept is read."""
    first, by_dimension = len(vectoriser.numeric), weights.T
    terms = np.zeros((len(points.numbers), n_features, len(weights)))
    terms[:, vectoriser.numeric] = points.numbers[:, :, None] * by_dimension[:first]
    is_hot = points.hot[:, :, None] >= 0
    terms[:, vectoriser.coded] += np.where(is_hot, by_dimension[first + points.hot], 0)
    return terms


def weighted_sums(points: Vectors, amounts: Floats) -> Floats:
    """From (..., rows) to (..., dimensions + 1), ending with the sum of the amounts."""
    sums = np.zeros((*amounts.shape[:-1], points.numbers.shape[1] + points.n_hot + 1))
    add_weighted_sums(points, np.atleast_2d(amounts), np.atleast_2d(sums))
    return sums


def add_weighted_sums(points: Vectors, amounts: Floats, sums: Floats) -> None:
    """Add those of (sums, rows) to (sums, dimensions + 1)."""
    first = points.numbers.shape[1]
    sums[:, :first] += amounts @ points.numbers
    sums[:, -1] += amounts.sum(axis=1)
    if points.n_hot:
        add_hot_sums(points.hot, first, np.ascontiguousarray(amounts), sums)


def add_moments(points: Vectors, amounts: Floats, moments: Floats) -> None:
    """Add each row's products of two dimensions, times its amount. Read the lower triangle."""
    first, scaled = points.numbers.shape[1], points.numbers * np.sqrt(amounts)[:, None]
    moments[:first, :first] += scaled.T @ scaled
    if points.n_hot:
        add_hot_moments(points.hot, points.numbers, amounts, moments)
