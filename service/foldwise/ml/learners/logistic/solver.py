"""Minimising the penalised loss by L-BFGS. Under an L1 penalty, no step takes a weight past 0."""

from collections import deque
from typing import NamedTuple

import numpy as np

from foldwise.ml.compiled.layout import Floats
from foldwise.ml.learners.logistic.loss import LogLoss, Mask, Shares
from foldwise.ml.learners.logistic.preconditioner import Preconditioner

TOLERANCE = 3e-7
"""It stops once a step promises less than this share of the objective,"""
STEEPEST = 1e-4
"""and no slope of the mean loss is above this, which is scikit-learn's test."""
ROUNDING = 1e-7
"""The objective's own relative error."""
MEMORY = 10
FRESH_STARTS = frozenset({0, 2, 4, 7, 11, 16, 23, 32, 48, 64, 96, 128, 192, 256, 384, 512, 768})
"""The steps at which the curvature is measured again. It changes most at first."""


class Penalty(NamedTuple):
    """`l1 * |w| + l2 * w² / 2` for each weight but the intercepts."""

    l1: float
    l2: float


class _Point(NamedTuple):
    weights: Floats
    objective: float
    gradient: Floats  # Of all but the L1 penalty.
    shares: Shares


class _Change(NamedTuple):
    weights: Floats
    gradient: Floats


def minimise(
    loss: LogLoss, penalty: Penalty, start: Floats, max_iterations: int
) -> tuple[Floats, bool]:
    """The weights, and whether they converged."""
    point = _evaluate(loss, penalty, start)
    history: deque[_Change] = deque(maxlen=MEMORY)
    stiffness = penalty.l2 + penalty.l1  # L1 does not bend, but steps must be short near its kink.
    for iteration in range(max_iterations):
        slope = _steepest_slope(point, penalty.l1)
        is_free = None
        if penalty.l1:
            is_free = (point.weights != 0) | (slope != 0)
            is_free[:, -1] = True
        if iteration in FRESH_STARTS:
            precondition = Preconditioner(loss, point.shares, slope, stiffness, is_free, iteration)
            if precondition.has_blocks:  # It knows better than the steps so far.
                history.clear()
        direction = _direction(slope, history, precondition, is_free)
        promised = -np.vdot(slope, direction)
        reached = _search_line(loss, penalty, point, slope, direction)
        is_level = np.abs(slope).max() <= STEEPEST * loss.n_rows
        if is_level and promised <= TOLERANCE * max(point.objective, 1):
            return (reached or point).weights, True
        if reached is not None:
            history.append(
                _Change(reached.weights - point.weights, reached.gradient - point.gradient)
            )
            point = reached
        elif history:
            history.clear()
        else:
            break
    return point.weights, False


def _evaluate(loss: LogLoss, penalty: Penalty, weights: Floats) -> _Point:
    objective, gradient, shares = loss.measure(weights)
    slopes = weights[:, :-1]
    gradient[:, :-1] += penalty.l2 * slopes
    objective += penalty.l2 * np.square(slopes).sum() / 2 + penalty.l1 * np.abs(slopes).sum()
    return _Point(weights, objective, gradient, shares)


def _steepest_slope(point: _Point, l1: float) -> Floats:
    """The smallest subgradient, which is 0 for a weight that the L1 penalty holds at 0."""
    if not l1:
        return point.gradient
    pull = np.where(point.weights, l1 * np.sign(point.weights), np.clip(-point.gradient, -l1, l1))
    pull[:, -1] = 0
    return point.gradient + pull


def _direction(
    slope: Floats, history: deque[_Change], precondition: Preconditioner, is_free: Mask | None
) -> Floats:
    """The two-loop recursion, over the weights that are free to move."""
    direction, used = -slope, []
    for change in reversed(history):
        if is_free is not None:
            change = _Change(change.weights * is_free, change.gradient * is_free)
        if (bend := np.vdot(*change)) > 0:
            share = np.vdot(change.weights, direction) / bend
            direction -= share * change.gradient
            used.append((change, bend, share))
    direction = precondition(direction)
    if used:
        latest, bend, _ = used[0]
        direction *= bend / np.vdot(latest.gradient, precondition(latest.gradient))
    if is_free is not None:
        direction *= is_free
    for change, bend, share in reversed(used):
        direction += (share - np.vdot(change.gradient, direction) / bend) * change.weights
    return direction


def _search_line(
    loss: LogLoss, penalty: Penalty, point: _Point, slope: Floats, direction: Floats
) -> _Point | None:
    """The first of ever shorter steps that lowers the objective enough."""
    for length in 0.4 ** np.arange(30):
        weights = point.weights + length * direction
        if penalty.l1:
            side = np.where(point.weights, point.weights, -slope)
            weights[:, :-1][(weights * side <= 0)[:, :-1]] = 0
        reached = _evaluate(loss, penalty, weights)
        expected = min(np.vdot(slope, weights - point.weights), 0)
        if reached.objective <= point.objective * (1 + ROUNDING) + 1e-4 * expected:
            return reached
    return None
