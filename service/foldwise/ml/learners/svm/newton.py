"""One linear machine, by Newton's method on the augmented Lagrangian.

Each stage minimises the primal with the hinge's corner rounded, around the alphas of the stage
before, and the next stage is sharper. A step is two passes over the rows and a system made of those
on the margin. The number of steps barely depends on the rows, on C or on the columns' units.
"""

from typing import NamedTuple

import numpy as np

from foldwise.ml.compiled.kernels.state import TOLERANCE
from foldwise.ml.compiled.layout import Floats
from foldwise.ml.compiled.svm.hinge import best_length
from foldwise.ml.linear import add_moments, linear_scores, weighted_sums
from foldwise.ml.preparation.vectors import Vectors

SHARPNESSES = 4.0 ** np.arange(7)
"""One over the width of the rounded corner. The last is enough for the tolerance."""
STEPS_PER_STAGE = 100
WIDEST_SYSTEM = 600
"""Past this many dimensions the system is never formed, and is solved by conjugate gradients."""
MOST_GRADIENTS = 300


class Plane(NamedTuple):
    weights: Floats  # (dimensions + 1,), with the intercept last.
    coefficients: Floats
    gap: float


def decisions(points: Vectors, weights: Floats) -> Floats:
    return linear_scores(points, weights[None]).ravel()


def fit_plane(points: Vectors, signs: Floats, limits: Floats) -> Plane:
    """`limits` has each row's C."""
    weights, shares = np.zeros(points.numbers.shape[1] + points.n_hot + 1), np.zeros(len(signs))
    for sharpness in SHARPNESSES:
        pulls = shares + sharpness * (1 - signs * decisions(points, weights))
        is_settled = _minimise(points, signs, limits, sharpness, weights, pulls)
        before, shares = shares, np.clip(pulls, 0, 1)
        gap = 2 * np.abs(shares - before).max() / sharpness if is_settled else np.inf
        if gap < TOLERANCE:
            break
    return Plane(weights, signs * limits * shares, gap)


def _minimise(
    points: Vectors, signs: Floats, limits: Floats, sharpness: float, weights: Floats, pulls: Floats
) -> bool:
    """Moves `weights` and `pulls`, and says whether they came to rest."""
    shares, pulled = np.zeros(len(signs)), np.zeros_like(weights)
    for _ in range(STEPS_PER_STAGE):
        before, shares = shares, np.clip(pulls, 0, 1)
        moved = np.flatnonzero(shares != before)
        some = moved if 4 * len(moved) < len(signs) else slice(None)
        change = (shares[some] - before[some]) * signs[some] * limits[some]
        pulled += weighted_sums(points.take(some), change)
        free = np.flatnonzero(shares == pulls)
        downhill = pulled - np.append(weights[:-1], 0)
        stiffness = sharpness * limits[free]
        step = _solve(points.take(free), stiffness, sharpness * limits.mean(), downhill)
        rates = decisions(points, sharpness * step)
        rates *= signs
        penalty = (sharpness * float(step[:-1] @ other[:-1]) for other in (weights, step))
        length = best_length(pulls, rates, limits, *penalty)
        weights += length * step
        pulls -= length * rates
        if max(rates.max(), -rates.min()) < (0.01 if sharpness == SHARPNESSES[-1] else 0.1):
            return True
    return False


def _solve(free: Vectors, stiffness: Floats, typical: float, downhill: Floats) -> Floats:
    """The Newton step. With no row on the margin, the intercept is lent some curvature."""
    own = np.append(np.ones(len(downhill) - 1), 0.0 if len(stiffness) else typical)
    if len(downhill) > WIDEST_SYSTEM:
        return _conjugate_gradients(free, stiffness, own, downhill)
    system = np.zeros((len(own), len(own)))
    add_moments(free, stiffness, system)
    system[-1] = weighted_sums(free, stiffness)
    system = np.tril(system, -1) + np.tril(system, -1).T + np.diag(np.diag(system) + own)
    sizes = np.sqrt(np.diag(system))
    balanced = system / np.outer(sizes, sizes) + 1e-13 * np.eye(len(own))
    step: Floats = np.linalg.solve(balanced, downhill / sizes) / sizes
    return step


def _conjugate_gradients(free: Vectors, stiffness: Floats, own: Floats, downhill: Floats) -> Floats:
    from scipy.sparse.linalg import LinearOperator, cg

    diagonal = own + weighted_sums(free._replace(numbers=free.numbers**2), stiffness)
    shape = len(own), len(own)
    system = LinearOperator(
        shape, lambda x: own * x + weighted_sums(free, stiffness * decisions(free, x)), dtype=float
    )
    jacobi = LinearOperator(shape, lambda x: x / diagonal, dtype=float)
    step: Floats = cg(system, downhill, rtol=1e-2, maxiter=MOST_GRADIENTS, M=jacobi)[0]
    return step
