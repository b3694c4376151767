"""Hartigan's method: move a point whenever that lowers the inertia.

It never empties a cluster, and it ends even for an indefinite kernel, where Lloyd's can cycle.
A cluster is known by its size and by the squared norm of the sum of its points. `own` is a
point's product with itself, and `dots`, (clusters, points), are its products with those sums.
"""

import numpy as np
from numpy.typing import NDArray

from foldwise.ml.compiled.jit import kernel, step
from foldwise.ml.compiled.layout import Floats, Integers

_ROUNDING = 1e-12


@step
def _best_cluster(
    dots: Floats, point: int, own: float, home: int, sizes: Floats, norms: Floats
) -> int:
    size = sizes[home]
    if size == 1:
        return home
    distance = own - (2 * dots[home, point] - norms[home] / size) / size
    best = home
    least = distance * size / (size - 1) - _ROUNDING * (abs(own) + abs(norms[home]) / size**2)
    for other in range(len(sizes)):
        size = sizes[other]
        cost = (own * size - 2 * dots[other, point] + norms[other] / size) / (size + 1)
        if cost < least and other != home:
            best, least = other, cost
    return best


@step
def _resize(
    cluster: int, sign: float, dot: float, own: float, sizes: Floats, norms: Floats
) -> None:
    sizes[cluster] += sign
    norms[cluster] += 2 * sign * dot + own


@kernel
def move_by_gram(gram: Floats, labels: Integers, sizes: Floats, norms: Floats, dots: Floats) -> int:
    """One pass over the points. Gives the number that moved."""
    n_moved = 0
    for point in range(len(labels)):
        own, home = gram[point, point], labels[point]
        best = _best_cluster(dots, point, own, home, sizes, norms)
        if best != home:
            labels[point], n_moved = best, n_moved + 1
            for cluster, sign in ((home, -1.0), (best, 1.0)):
                _resize(cluster, sign, dots[cluster, point], own, sizes, norms)
                for other in range(len(labels)):
                    dots[cluster, other] += sign * gram[point, other]
    return n_moved


@step
def _add_point(numbers: Floats, hot: NDArray[np.int32], sign: float, total: Floats) -> None:
    for at in range(len(numbers)):
        total[at] += sign * numbers[at]
    for place in hot:
        if place >= 0:
            total[len(numbers) + place] += sign


@step
def _dot(numbers: Floats, hot: NDArray[np.int32], total: Floats) -> float:
    product = 0.0
    for at in range(len(numbers)):
        product += numbers[at] * total[at]
    for place in hot:
        if place >= 0:
            product += total[len(numbers) + place]
    return product


@kernel
def add_up_clusters(
    numbers: Floats, hot: NDArray[np.int32], labels: Integers, sums: Floats
) -> None:
    """Add each point to its cluster's row of `sums`."""
    for point in range(len(labels)):
        _add_point(numbers[point], hot[point], 1.0, sums[labels[point]])


@kernel
def move_by_sums(
    numbers: Floats,
    hot: NDArray[np.int32],
    own: Floats,
    labels: Integers,
    sizes: Floats,
    norms: Floats,
    sums: Floats,
    dots: Floats,
    wishes: Integers,
) -> int:
    """One pass over some points. `dots` are as at its start, so each move is checked afresh."""
    for point in range(len(labels)):
        wishes[point] = _best_cluster(dots, point, own[point], labels[point], sizes, norms)
    n_moved = 0
    for point in range(len(labels)):
        home = labels[point]
        if wishes[point] == home:
            continue
        for cluster in range(len(sizes)):
            dots[cluster, point] = _dot(numbers[point], hot[point], sums[cluster])
        best = _best_cluster(dots, point, own[point], home, sizes, norms)
        if best != home:
            labels[point], n_moved = best, n_moved + 1
            for cluster, sign in ((home, -1.0), (best, 1.0)):
                _resize(cluster, sign, dots[cluster, point], own[point], sizes, norms)
                _add_point(numbers[point], hot[point], sign, sums[cluster])
    return n_moved
