"""Kernel PCA and the discriminant, fitted to some rows, as coordinates for any row."""

from dataclasses import dataclass, replace

import numpy as np

from foldwise.contract.projection import DiscriminantProjection, KernelPca, Projection
from foldwise.contract.results import Finding
from foldwise.ml.compiled.layout import Floats, Integers
from foldwise.ml.kernels.algebra import leading_eigenpairs
from foldwise.ml.kernels.cloud import make_cloud
from foldwise.ml.kernels.embedding import embed
from foldwise.ml.kernels.expansion import Expansion
from foldwise.ml.kernels.fisher import find_discriminants
from foldwise.ml.kernels.spaces import Space
from foldwise.ml.preparation.features import Sample
from foldwise.ml.threads import Threads

_NEGLIGIBLE = 1e-10
"""Of the first axis's variance."""


@dataclass(frozen=True)
class Projected:
    """There is always a component, which is 0 for every row if the rows do not vary at all."""

    expansion: Expansion
    rows: Integers  # The training rows, once each,
    coordinates: Floats  # and their (rows, components).
    variances: Floats  # Along each component; for the discriminant, between the classes.
    total: float | None  # What they are a part of. An indefinite kernel has no such total.
    n_landmarks: int | None

    def among(self, n_rows: int) -> Floats:
        """(rows, components) for all of a job's rows, with 0 for those that did not train."""
        placed = np.zeros((n_rows, len(self.variances)))
        placed[self.rows] = self.coordinates
        return placed


def fit_projection(train: Sample, asked: Projection, seed: int, threads: Threads) -> Projected:
    """Along each component, the training row that lies farthest out is on the positive side."""
    cloud = make_cloud(train, asked, is_supervised=isinstance(asked, DiscriminantProjection))
    space, count = embed(cloud, asked.landmarks, seed, threads, train.notes), asked.components or 2
    if isinstance(asked, KernelPca):
        expansion, variances = principal_axes(space, count)
        total = space.variance if cloud.is_definite else None
    else:
        (found,) = find_discriminants(space, [asked.regularization], np.arange(0))
        expansion, variances = found.fits.mixed(found.rotation.T[:count]), found.ratios[:count]
        total = float(found.ratios.sum())
    if len(variances) < count:
        train.notes.add(_capped(count, len(variances)))
    if not len(variances):
        expansion, variances = expansion.mixed(np.zeros((1, 0))), np.zeros(1)
    values = space.at_points(expansion)
    farthest = np.take_along_axis(values, np.abs(values).argmax(axis=1)[:, None], axis=1)
    signs = np.where(farthest < 0, -1.0, 1.0)
    return Projected(
        expansion=replace(expansion, weights=expansion.weights * signs),
        rows=cloud.rows,
        coordinates=np.ascontiguousarray((values * signs).T),
        variances=variances,
        total=total,
        n_landmarks=space.n_landmarks,
    )


def principal_axes(space: Space, count: int) -> tuple[Expansion, Floats]:
    """At most `count`, and the variance along each. Axes without variance are left out."""
    variances, vectors = leading_eigenpairs(space.times, space.size, count)
    is_real = variances > max(space.noise, _NEGLIGIBLE * variances.max(initial=0))
    directions = space.unit_directions(variances[is_real], vectors[:, is_real])
    return space.expansion(directions), variances[is_real]


def _capped(n_asked: int, n_found: int) -> Finding:
    return Finding(
        code="components_capped",
        severity="info" if n_found else "warning",
        detail=f"The projection was to have {n_asked:,} components, and the rows that it was "
        f"fitted to gave only {n_found:,}. Ask for fewer, or choose another kernel or `gamma`.",
    )
