"""The four measures of a rule's quality. Higher is better."""

from typing import Any

from foldwise.ml.compiled.jit import kernel, step
from foldwise.ml.compiled.layout import Integers
from foldwise.ml.compiled.rules.layout import ACCURACY, FOIL_GAIN, LAPLACE, Measure


@step
def quality(measure: Measure, hits: int, size: int, counts: Integers, parent: Any) -> float:
    """Of a rule that refines `parent`. Only the likelihood ratio reads `counts`, by slot."""
    log = measure.log
    if measure.kind == FOIL_GAIN:
        # Gains add up along a rule, so that rules with different parents can be compared.
        before = log[parent.hits] - log[parent.size]
        return float(parent.score + hits * (log[hits] - log[size] - before))
    if measure.kind == ACCURACY:
        return hits / size
    if measure.kind == LAPLACE:
        return (hits + 1) / (size + measure.n_classes)
    half = 0.0
    for slot in range(measure.n_slots):
        half += counts[slot] * (log[counts[slot]] - log[size] - measure.log_share[slot])
    return 2 * half


@kernel
def rate(measure: Measure, counts: Integers, empty_rule: Any) -> float:
    """The quality of a whole rule that covers `counts`, by slot. empty_rule: one REFINEMENT."""
    size = 0
    for slot in range(measure.n_slots):
        size += counts[slot]
    return quality(measure, counts[0], size, counts, empty_rule[0])
