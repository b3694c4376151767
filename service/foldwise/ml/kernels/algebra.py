"""Decompositions of symmetric matrices, on NumPy alone, which releases the GIL for all of them."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from foldwise.ml.compiled.layout import Floats

RIDGES_FOR_EIGENVECTORS = 5
"""One eigendecomposition costs about as much as this many Cholesky factors."""
_SMALL = 96
_SPARE_VECTORS = 6
_RESIDUAL = 1e-10


class Inverses(NamedTuple):
    """For each ridge, the inverse of `matrix + ridge I` is `basis @ diag(gains) @ basis.T`."""

    basis: Floats
    ridges: Sequence[float]
    gains: Floats  # (ridges, size)
    kept: Floats  # (size,): 0 where an indefinite matrix has no positive eigenvalue, else 1.


def invert(
    matrix: Callable[[], Floats], ridges: Sequence[float], is_definite: bool
) -> Iterator[Inverses]:
    """The ridges in order, in groups that share a basis. Negative eigenvalues count as 0.

    `matrix` gives a new array each time, which is overwritten.
    """
    left = list(ridges)
    with suppress(np.linalg.LinAlgError):  # Rounding can outweigh a tiny ridge.
        while left and is_definite and len(ridges) < RIDGES_FOR_EIGENVECTORS:
            factor = matrix()
            np.einsum("ii->i", factor)[:] += left[0]
            _invert_cholesky(factor)
            ones = np.ones(len(factor))
            yield Inverses(factor.T, [left.pop(0)], ones[None], ones)
    if left:
        values, vectors = np.linalg.eigh(matrix())
        gains = 1 / np.add.outer(left, np.maximum(values, 0))
        yield Inverses(vectors, left, gains, ((values > 0) | is_definite).astype(np.float64))


def _invert_cholesky(matrix: Floats) -> None:
    """Overwrite it with the inverse of its lower Cholesky factor."""
    if len(matrix) <= _SMALL:
        matrix[:] = np.linalg.inv(np.linalg.cholesky(matrix))
        return
    half = len(matrix) // 2
    first, below, second = matrix[:half, :half], matrix[half:, :half], matrix[half:, half:]
    _invert_cholesky(first)
    factor = below @ first.T
    second -= factor @ factor.T
    _invert_cholesky(second)
    np.negative(second @ (factor @ first), out=below)
    matrix[:half, half:] = 0


def leading_eigenpairs(
    times: Callable[[Floats], Floats], size: int, count: int
) -> tuple[Floats, Floats]:
    """The largest eigenvalues, falling, and (size, count). `times` multiplies rows by the matrix.

    This is block Lanczos, so that a repeated eigenvalue is found as often as it occurs.
    """
    width = count + _SPARE_VECTORS
    basis, images = np.empty((0, size)), np.empty((0, size))
    block, reduced = np.random.default_rng(0).standard_normal((width, size)), np.empty((0, 0))
    while len(basis) + width <= size // 3 and 20 * width <= size:
        for _ in range(2):  # The second pass removes what rounding left of the first.
            block = np.linalg.qr((block - (block @ basis.T) @ basis).T)[0].T
        basis, block = np.vstack([basis, block]), times(block)
        images = np.vstack([images, block])
        reduced = np.vstack([np.pad(reduced, ((0, 0), (0, width))), block @ basis.T])
        values, mix = _largest(reduced, count)
        vectors = mix.T @ basis
        residuals = np.linalg.norm(mix.T @ images - values[:, None] * vectors, axis=1)
        if residuals.max() <= _RESIDUAL * np.abs(values).max():
            return values, vectors.T
    return _largest(times(np.eye(size)), count)


def _largest(matrix: Floats, count: int) -> tuple[Floats, Floats]:
    """From the lower triangle."""
    values, vectors = np.linalg.eigh(matrix)
    return values[::-1][:count], np.ascontiguousarray(vectors[:, ::-1][:, :count])
