"""Applying rules to rows."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from foldwise.ml.compiled.jit import kernel, step
from foldwise.ml.compiled.layout import Floats
from foldwise.ml.compiled.rules.layout import AMONG, AT_MOST, Rules
from foldwise.ml.compiled.terms import weighted_sum

NONE = -1


@kernel
def apply_rules(rules: Rules, ordered: bool, values: Floats, votes: Floats) -> None:
    """Each row's probabilities: of the first rule that fires, or the mean of all that do.

    values: (rows, features); votes: (rows, classes) of zeros.
    """
    for row in range(len(values)):
        n_fired, rule = 0, _next_with_a_say(rules, ordered, NONE, values[row])
        while rule != NONE:
            n_fired += 1
            for label in range(votes.shape[1]):
                votes[row, label] += rules.probabilities[rule, label]
            rule = _next_with_a_say(rules, ordered, rule, values[row])
        for label in range(votes.shape[1]):
            votes[row, label] /= n_fired


@kernel
def mark_fired(rules: Rules, ordered: bool, values: Floats, fired: NDArray[np.bool_]) -> None:
    """Mark the rules that have a say in each row. fired: (rows, rules), all false."""
    for row in range(len(values)):
        rule = _next_with_a_say(rules, ordered, NONE, values[row])
        while rule != NONE:
            fired[row, rule] = True
            rule = _next_with_a_say(rules, ordered, rule, values[row])


@step
def _next_with_a_say(rules: Rules, ordered: bool, previous: int, row: Floats) -> int:
    """The catch-all has one only if it is the first."""
    catch_all = len(rules.probabilities) - 1
    if ordered and previous != NONE:
        return NONE
    for rule in range(previous + 1, catch_all):
        if _fires(rules, rule, row):
            return rule
    return catch_all if previous == NONE else NONE


@step
def _fires(rules: Rules, rule: int, row: Floats) -> bool:
    index, stop = rules.test_start[rule], rules.test_start[rule + 1]
    while index < stop and _passes(rules, rules.tests[index], row):
        index += 1
    return bool(index == stop)


@step
def _passes(rules: Rules, test: Any, row: Floats) -> bool:
    value = row[test.feature]
    if test.operator < AMONG and test.start < test.stop:
        value = weighted_sum(rules.terms[test.start : test.stop], row)
    if value != value:
        return bool(test.if_missing)
    if test.operator < AMONG:
        return bool((value <= test.threshold) == (test.operator == AT_MOST))
    is_listed = _has_code(rules.codes, int(np.int64(test.start)), int(np.int64(test.stop)), value)
    return bool(is_listed == (test.operator == AMONG))


@step
def _has_code(codes: Floats, start: int, stop: int, code: float) -> bool:
    """By halving without a branch, which a row's category would mispredict."""
    size = stop - start
    while size > 1:
        half = size >> 1
        start += half * (codes[np.uint64(start + half)] <= code)
        size -= half
    return bool(size == 1 and codes[np.uint64(start)] == code)
