"""Making a rule more general by dropping its conditions."""

from itertools import compress

import numpy as np

from foldwise.ml.compiled.rules.drop import N_COUNTS, Judged, choose_drops
from foldwise.ml.learners.rules.coverage import Coverage, Rows
from foldwise.ml.learners.rules.rule import Rule


def drop_conditions(rule: Rule, coverage: Coverage, holdout: Rows, cautious: bool) -> Rule:
    """Drop the condition whose loss leaves the best holdout precision, while that does not fall.

    If `cautious`, the Laplace estimate on all rows must not fall either. One condition stays.
    """
    passing = np.array([coverage.bits(coverage.passing(clause)) for clause in rule.clauses])
    own, kept = coverage.bits(coverage.of_class[rule.label]), np.ones(len(passing), np.bool_)
    weights = coverage.row_weights if coverage.is_weighted else np.empty(0, np.uint16)
    judged = Judged(own, coverage.bits(holdout), weights, coverage.weights.one)
    choose_drops(passing, judged, cautious, np.empty((len(passing) + 1, N_COUNTS), np.int64), kept)
    return Rule(tuple(compress(rule.clauses, kept)), rule.label)
