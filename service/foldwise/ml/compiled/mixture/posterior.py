"""Bayes' rule over the components of all classes."""

import numpy as np
from numpy.typing import NDArray

from foldwise.ml.compiled.jit import kernel, step
from foldwise.ml.compiled.layout import Floats, Integers


@kernel
def fill_posteriors(
    numbers: Floats,
    hot: NDArray[np.int32],
    centres: Floats,
    factors: Floats,
    log_tables: Floats,
    base: Floats,
    labels: Integers,
    scores: Floats,
    probabilities: Floats,
) -> None:
    """Fill (rows, classes) of zeros. `scores` has room for each component.

    numbers: (rows, components, numbers) along each component's own axes, or (rows, 1, numbers).
    """
    for row in range(len(probabilities)):
        for component in range(len(base)):
            point = numbers[row, min(component, numbers.shape[1] - 1)]
            squares = _sum_squares(point, centres[component], factors[component])
            scores[component] = base[component] - squares / 2
        for place in hot[row]:
            if place >= 0:
                for component in range(len(base)):
                    scores[component] += log_tables[place, component]
        _share_out(scores, labels, probabilities[row])


@step
def _sum_squares(point: Floats, centre: Floats, factor: Floats) -> float:
    total = 0.0
    for at in range(len(point)):
        total += ((point[at] - centre[at]) * factor[at]) ** 2
    return total


@step
def _share_out(scores: Floats, labels: Integers, shares: Floats) -> None:
    top, total = -np.inf, 0.0
    for score in scores:
        top = max(top, score)
    for component in range(len(scores)):
        shares[labels[component]] += np.exp(scores[component] - top)
    for share in shares:
        total += share
    for label in range(len(shares)):
        shares[label] /= total
