"""The one set of kernel functions. A value depends on its two points alone."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from foldwise.contract.kernels import KernelParams
from foldwise.ml.compiled.kernels import values
from foldwise.ml.compiled.lanes.kind import DOUBLES
from foldwise.ml.compiled.layout import Floats, Integers
from foldwise.ml.preparation.vectors import Vectors

BLOCK_BYTES = 8 * 2**20
CONSTANTS = ("gamma", "coef0", "degree")
_CURVES = {
    "linear": values.POWER,
    "polynomial": values.POWER,
    "sigmoid": values.SIGMOID,
    "rbf": values.GAUSSIAN,
    "exponential": values.EXPONENTIAL,
    "laplacian": values.EXPONENTIAL,
    "rational_quadratic": values.RATIONAL,
}


def round_up(count: Any, multiple: int) -> Any:
    return -(-count // multiple) * multiple


def is_over_dot_products(name: str) -> bool:
    """The other kernels are over distances."""
    return _CURVES[name] <= values.SIGMOID


def packed(points: Vectors, dtype: DTypeLike = np.float64) -> NDArray[Any]:
    """(rows, numbers + codes + 1), as compiled code reads points."""
    n_rows, n_numbers = points.numbers.shape
    rows = np.empty((n_rows, n_numbers + points.hot.shape[1] + 1), dtype)
    values.pack(np.ascontiguousarray(points.numbers), np.ascontiguousarray(points.hot), rows)
    return rows


@dataclass(frozen=True)
class Anchors:
    """Points that many others are compared with, laid out for that. A model can store them."""

    panels: Floats  # (panels, packed columns, lanes)
    count: Integers  # ()

    @classmethod
    def of(cls, points: Vectors | Anchors) -> Anchors:
        if isinstance(points, Anchors):
            return points
        rows = packed(points)
        panels = np.empty((round_up(len(rows), DOUBLES) // DOUBLES, rows.shape[1], DOUBLES))
        values.lay_panels(rows, np.arange(len(rows)), panels)
        return cls(panels, np.array(len(rows)))

    def __len__(self) -> int:
        return int(self.count)


@dataclass(frozen=True)
class Kernel:
    """A kernel with its constants settled. A model can store it."""

    named: NDArray[np.str_]
    constants: Floats  # The CONSTANTS, in order.

    @property
    def name(self) -> str:
        return str(self.named)

    @cached_property
    def curve(self) -> values.Curve:
        """As compiled code reads it."""
        gamma, coef0, degree = self.constants.tolist()
        if self.name == "linear":
            gamma, degree = 1.0, 1
        return _CURVES[self.name], gamma, coef0, int(degree)

    @property
    def used_constants(self) -> dict[str, Any]:
        """By name, with None for those that this kernel ignores."""
        idle = KernelParams.model_validate({"kernel": self.name}).idle()
        named = zip(CONSTANTS, self.constants.tolist(), strict=True)
        return {name: None if name in idle else value for name, value in named}

    def matrix(self, left: Vectors, right: Vectors | Anchors) -> Floats:
        """(left, right). Its rows may have gaps between them in memory."""
        right, (n_rows, n_numbers) = Anchors.of(right), left.numbers.shape
        matrix = np.empty((round_up(n_rows, values.BLOCK), round_up(len(right), DOUBLES)))
        values.fill_matrix(packed(left), n_numbers, self.curve, right.panels, matrix.reshape(-1))
        return matrix[:n_rows, : len(right)]

    def blocks(
        self, left: Vectors, right: Vectors | Anchors, budget: int = BLOCK_BYTES
    ) -> Iterator[tuple[slice, Floats]]:
        """The matrix, some rows at a time, each block within about `budget` bytes."""
        right = Anchors.of(right)
        height = max(1, budget // (8 * max(1, len(right))))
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
        n_rows = len(points.numbers)
        diagonal = np.zeros(round_up(n_rows, DOUBLES))
        if is_over_dot_products(self.name):
            diagonal[:n_rows] = squared_norms(points)
        values.bend_all(diagonal, n_rows, self.curve, diagonal)
        return diagonal[:n_rows]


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
        size = squared_norms(points).mean()
    else:
        shares = np.bincount(points.hot[points.hot >= 0]) / len(points.hot)
        size = points.numbers.var(axis=0).sum() + (shares * (1 - shares)).sum()
    if not size > 1e-200:
        return 1.0
    return float(size**-0.5 if name in ("exponential", "laplacian") else 1 / size)


def squared_norms(points: Vectors) -> Floats:
    norms: Floats = np.einsum("ij,ij->i", points.numbers, points.numbers)
    norms += (points.hot >= 0).sum(axis=1)
    return norms
