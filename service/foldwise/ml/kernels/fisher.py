"""Fisher's directions, by way of a ridge regression of the class indicators.

With the same ridge, the regression's fits span the directions that maximise the scatter between
classes over the regularised scatter within them. What is left is an eigenproblem in the classes.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from foldwise.ml.compiled.layout import Floats, Integers
from foldwise.ml.kernels.algebra import invert
from foldwise.ml.kernels.expansion import Expansion
from foldwise.ml.kernels.spaces import Regression, Space

_LEAST = 1e-12


@dataclass(frozen=True)
class Discriminants:
    """Along each direction, the regularised variance within classes is 1."""

    fits: Expansion  # Of the class indicators.
    rotation: Floats  # (classes, directions): from those fits to coordinates.
    ratios: Floats  # (directions,): the variance between classes, falling.
    centres: Floats  # (classes, directions)
    left_out: Floats  # (chosen points, classes): the fits that each would get if it were new.


def find_discriminants(
    space: Space, regularizations: Sequence[float], chosen: Integers
) -> Iterator[Discriminants]:
    """One for each regularization, in order."""
    unit = _unit_variance(space) / space.cloud.n_rows
    ridges = [max(one * unit, space.noise) for one in regularizations]
    for inverses in invert(space.matrix, ridges, space.is_definite):
        for regression in space.regress(inverses, chosen):
            yield _rotate(space, regression, chosen)


def _unit_variance(space: Space) -> float:
    """A linear map takes the narrowest column's, so that no column's units drown another."""
    if not space.cloud.is_linear:
        return abs(space.variance)
    points = space.cloud.points  # They are centred.
    variances = np.einsum("i,ij,ij->j", space.cloud.shares, points.numbers, points.numbers)
    return float(variances.min(initial=1.0 if points.n_hot or not len(variances) else np.inf))


def _rotate(space: Space, regression: Regression, chosen: Integers) -> Discriminants:
    priors = space.cloud.priors
    shares, scorings = np.linalg.eigh(regression.explained)
    count = min(int((shares > _LEAST).sum()), len(priors) - 1)
    between, scorings = shares[::-1][:count], scorings[:, ::-1][:, :count]
    within = np.maximum(1 - between, _LEAST)
    actual = space.cloud.indicators(chosen)
    # A point's fit without it is known from its leverage. It is taken from the others' mean, or
    # the mere absence of the point would count against its class.
    spare, others = (
        np.maximum(1 - own, _LEAST)[:, None]
        for own in (regression.leverages, space.cloud.shares[chosen])
    )
    return Discriminants(
        fits=space.expansion(regression.directions),
        rotation=scorings / np.sqrt(between * within),
        ratios=between / within,
        centres=scorings * np.sqrt(between / within) / np.sqrt(priors)[:, None],
        left_out=actual / others - (actual - regression.fits) / spare,
    )
