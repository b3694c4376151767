"""An estimate of the inverse Hessian, which saves L-BFGS most of its steps."""

import numpy as np

from foldwise.ml.compiled.layout import Floats
from foldwise.ml.learners.logistic.loss import LogLoss

WIDEST = 2048
"""The most dimensions whose correlations are taken into account."""


class Preconditioner:
    """Divides by the curvature, along the eigenvectors of its factors where those are cheap."""

    def __init__(self, loss: LogLoss, weights: Floats, l2: float, may_rotate: bool) -> None:
        width = loss.shape[1]
        is_cheap = width <= 64 or (width <= WIDEST and width**3 <= 30 * loss.cost)
        curvature = loss.curvature(weights, in_full=may_rotate and is_cheap)
        classes = curvature.classes if may_rotate else np.diag(curvature.classes)
        by_class, self._class_axes = _decompose(classes)
        by_dimension, self._dimension_axes = _decompose(curvature.dimensions)
        self._centre = curvature.centre
        sizes = np.outer(by_class, np.append(by_dimension, curvature.total))
        # Some directions are flat: nothing changes if every class's score moves alike.
        self._sizes = np.maximum(sizes, 1e-9 * max(curvature.total, 1))
        self._sizes[:, :-1] += l2

    def __call__(self, gradient: Floats) -> Floats:
        """The step that would undo `gradient`."""
        step = gradient.copy() if self._class_axes is None else self._class_axes.T @ gradient
        slopes, intercepts = step[:, :-1], step[:, -1]
        slopes -= intercepts[:, None] * self._centre
        if self._dimension_axes is not None:
            slopes[:] = slopes @ self._dimension_axes
        step /= self._sizes
        if self._dimension_axes is not None:
            slopes[:] = slopes @ self._dimension_axes.T
        intercepts -= slopes @ self._centre
        return step if self._class_axes is None else self._class_axes @ step


def _decompose(factor: Floats) -> tuple[Floats, Floats | None]:
    """Eigenvalues, and eigenvectors unless the factor is given as a diagonal."""
    if factor.ndim == 1:
        return factor, None
    values, vectors = np.linalg.eigh(factor)
    return values, vectors
