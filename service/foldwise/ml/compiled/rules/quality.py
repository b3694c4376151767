"""The four measures of a rule's quality. Higher is better."""

import numpy as np
from numpy.typing import NDArray

from foldwise.ml.compiled.jit import kernel, step
from foldwise.ml.compiled.layout import Integers
from foldwise.ml.compiled.rules.layout import ACCURACY, FOIL_GAIN, LAPLACE, Measure

Standing = tuple[float, int, int]
"""A rule's score, the rows of its class that it covers, and all the rows that it covers."""


@step
def quality(measure: Measure, hits: int, size: int, parent: Standing) -> float:
    """Of a rule that refines `parent`."""
    if measure.kind == FOIL_GAIN:
        # Gains add up along a rule, so that rules with different parents can be compared.
        score, parent_hits, parent_size = parent
        return score + _surprise(measure, hits, size, parent_hits, parent_size)
    if measure.kind == ACCURACY:
        return hits / size
    if measure.kind == LAPLACE:
        return (hits + measure.one) / (size + measure.n_classes * measure.one)
    # Told apart, the other classes would draw the search to rules that are about them.
    all_others = measure.all_size - measure.all_hits
    own = _surprise(measure, hits, size, measure.all_hits, measure.all_size)
    return 2 * (own + _surprise(measure, size - hits, size, all_others, measure.all_size))


@kernel
def rate(measure: Measure, counts: Integers, scores: NDArray[np.float64]) -> None:
    """Score whole rules of any classes. A FOIL gain is over the rule without conditions.

    counts: (rules, 3) of hits, size, and all rows of the rule's class.
    """
    kind, n_classes, min_support, one, log, _, all_size, is_weighted = measure
    for rule in range(len(counts)):
        hits, size, all_hits = counts[rule, 0], counts[rule, 1], counts[rule, 2]
        own = Measure(kind, n_classes, min_support, one, log, all_hits, all_size, is_weighted)
        scores[rule] = quality(own, hits, size, (0.0, all_hits, all_size))


@step
def _surprise(measure: Measure, count: int, size: int, base_count: int, base_size: int) -> float:
    """`count * ln(count / expected)`, where the share expected is `base_count / base_size`."""
    base = _log(measure, base_count) - _log(measure, base_size)
    return count * (_log(measure, count) - _log(measure, size) - base)


@step
def _log(measure: Measure, count: int) -> float:
    return float(np.log(max(count, 1)) if measure.is_weighted else measure.log[np.uint64(count)])
