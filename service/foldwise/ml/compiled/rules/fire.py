"""Applying rules to rows."""

from typing import Any

import numpy as np

from foldwise.ml.compiled.jit import kernel, step
from foldwise.ml.compiled.layout import Floats
from foldwise.ml.compiled.rules.layout import AMONG, AT_MOST, Rules
from foldwise.ml.compiled.terms import weighted_sum


@kernel
def apply_rules(rules: Rules, ordered: bool, values: Floats, votes: Floats) -> None:
    """Each row's probabilities: of the first rule that fires, or the mean of all that do.

    values: (rows, features); votes: (rows, classes) of zeros.
    """
    catch_all = len(rules.probabilities) - 1
    for row in range(len(values)):
        n_fired = 0
        for rule in range(catch_all + 1):
            if n_fired and (ordered or rule == catch_all):
                break
            if _fires(rules, rule, values[row]):
                n_fired += 1
                for label in range(votes.shape[1]):
                    votes[row, label] += rules.probabilities[rule, label]
        for label in range(votes.shape[1]):
            votes[row, label] /= n_fired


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
    codes = rules.codes[test.start : test.stop]
    place = np.searchsorted(codes, value)
    return bool((place < len(codes) and codes[place] == value) == (test.operator == AMONG))
