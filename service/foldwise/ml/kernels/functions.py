"""The one set of kernel functions. A value depends on its two points alone."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from foldwise.contract.kernels import KernelParams
from foldwise.ml.compiled.layout import Floats, Integers
from foldwise.ml.preparation.vectors import Vectors

BLOCK_BYTES = 8 * 2**20


@dataclass(frozen=True)
class Anchors:
    """Points that many others are compared with, laid out for that. A model can store them."""

    numbers: Floats
    hot: NDArray[np.int32]

    @classmethod
    def of(cls, points: Vectors) -> "Anchors":
        return cls(points.numbers, points.hot)

    def __len__(self) -> int:
        return len(self.numbers)


@dataclass(frozen=True)
class Kernel:
    """A kernel with its constants settled. A model can store it."""

    named: NDArray[np.str_]
    constants: Floats  # gamma, coef0, degree

    @property
    def name(self) -> str:
        return str(self.named)

    def matrix(self, left: Vectors, right: Vectors | Anchors) -> Floats:
        """(left, right)."""
        n_left, n_right = len(left.numbers), len(right.numbers)
        matches = np.zeros((n_left, n_right))
        for ours, theirs in zip(left.hot.T, right.hot.T, strict=True):
            matches += (ours[:, None] == theirs) & (theirs >= 0)
        if self.name in ("linear", "polynomial", "sigmoid"):
            return self._finish(left.numbers @ right.numbers.T + matches)
        squares = (left.hot >= 0).sum(axis=1)[:, None] + (right.hot >= 0).sum(axis=1) - 2 * matches
        for ours, theirs in zip(left.numbers.T, right.numbers.T, strict=True):
            squares += (ours[:, None] - theirs) ** 2
        return self._finish(squares)

    def blocks(
        self, left: Vectors, right: Vectors | Anchors, budget: int = BLOCK_BYTES
    ) -> Iterator[tuple[slice, Floats]]:
        """The matrix, some rows at a time, each block within `budget` bytes."""
        height = max(1, budget // (8 * max(1, len(right.numbers))))
        for start in range(0, len(left.numbers), height):
            rows = slice(start, start + height)
            yield rows, self.matrix(left.take(rows), right)

    def times(self, left: Vectors, right: Vectors | Anchors, weights: Floats) -> Floats:
        """The matrix times (right, columns), without ever holding the matrix."""
        product = np.empty((len(left.numbers), *weights.shape[1:]))
        for rows, block in self.blocks(left, right):
            product[rows] = block @ weights
        return product

    def diagonal(self, points: Vectors) -> Floats:
        """Each point's value with itself."""
        if self.name in ("linear", "polynomial", "sigmoid"):
            return self._finish(_squared_norms(points))
        return np.ones(len(points.numbers))

    def _finish(self, base: Floats) -> Floats:
        gamma, coef0, degree = self.constants
        with np.errstate(over="ignore"):
            values = {
                "linear": lambda: base + coef0,
                "polynomial": lambda: (gamma * base + coef0) ** int(degree),
                "sigmoid": lambda: np.tanh(gamma * base + coef0),
                "rbf": lambda: np.exp(-gamma * base),
                "rational_quadratic": lambda: coef0 / (base + coef0),
            }.get(self.name, lambda: np.exp(-gamma * np.sqrt(base)))()
        return np.clip(values, -1e150, 1e150)


def fit_kernel(params: KernelParams, points: Vectors) -> Kernel:
    """The kernel that `params` mean, for these training points."""
    name = params.kernel
    if params.gamma is not None:
        gamma = params.gamma
    elif params.sigma is not None and "sigma" not in params.idle():
        gamma = 1 / params.sigma if name == "laplacian" else 0.5 / params.sigma**2
    else:
        gamma = params.gamma_factor * _default_gamma(name, points)
    default_coef0 = float(name in ("polynomial", "rational_quadratic"))
    coef0 = default_coef0 if params.coef0 is None else params.coef0
    return Kernel(np.array(name), np.array([gamma, coef0, params.degree], np.float64))


def _default_gamma(name: str, points: Vectors) -> float:
    """It brings what it multiplies to about 1. For n scaled numbers, rbf's is 1 / n."""
    if name in ("polynomial", "sigmoid"):
        size = _squared_norms(points).mean()
    else:
        shares: Integers = np.bincount(points.hot[points.hot >= 0]) / len(points.hot)
        size = points.numbers.var(axis=0).sum() + (shares * (1 - shares)).sum()
    size = size if size > 1e-200 else 1.0
    return float(size**-0.5 if name in ("exponential", "laplacian") else 1 / size)


def _squared_norms(points: Vectors) -> Floats:
    return np.einsum("ij,ij->i", points.numbers, points.numbers) + (points.hot >= 0).sum(axis=1)
