"""Making a rule more general by dropping its conditions."""

from collections.abc import Sequence
from itertools import accumulate
from operator import and_

from foldwise.ml.learners.rules.coverage import Coverage, Rows, laplace
from foldwise.ml.learners.rules.rule import Rule


def drop_conditions(rule: Rule, coverage: Coverage, holdout: Rows, cautious: bool) -> Rule:
    """Drop the condition whose loss leaves the best holdout precision, while that does not fall.

    If `cautious`, the Laplace estimate on all rows must not fall either. One condition stays.
    """
    own = coverage.of_class[rule.label]

    def precisions(rows: Rows) -> tuple[float, float]:
        held = rows & holdout
        # A rule that covers no holdout row has made no mistake there.
        on_holdout = (held & own).bit_count() / held.bit_count() if held else 1.0
        return on_holdout, laplace(rows, own)

    clauses = list(rule.clauses)
    current = precisions(coverage.covered(clauses))
    while len(clauses) > 1:
        wider = _all_but_one([coverage.passing(one) for one in clauses], coverage.everything)
        harmless = {
            place: after
            for place, after in enumerate(map(precisions, wider))
            if after[0] >= current[0] and (after[1] >= current[1] or not cautious)
        }
        if not harmless:
            break
        place, current = max(harmless.items(), key=lambda item: item[1])
        del clauses[place]
    return Rule(tuple(clauses), rule.label)


def _all_but_one(sets: Sequence[Rows], everything: Rows) -> list[Rows]:
    """Item i is the intersection of all of the sets but the i-th."""
    before = accumulate(sets[:-1], and_, initial=everything)
    after = list(accumulate(sets[:0:-1], and_, initial=everything))
    return list(map(and_, before, reversed(after)))
