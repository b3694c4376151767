"""The best condition on one feature to add to a rule."""

from typing import Any

import numpy as np

from foldwise.ml.compiled.jit import step
from foldwise.ml.compiled.layout import MISSING_LEVEL, Ranked, Records, Tally
from foldwise.ml.compiled.midpoint import midpoint
from foldwise.ml.compiled.rules.layout import AMONG, AT_MOST, LIKELIHOOD_RATIO, Measure
from foldwise.ml.compiled.rules.quality import quality
from foldwise.ml.compiled.tally import cell, clear_levels, count_levels

Best = tuple[float, int, int, int, bool, bool]
"""Score, hits, size, index into `tally.levels`, whether it is the opposite, if_missing."""


@step
def find_condition(
    members: Records,
    feature: int,
    ranked: Ranked,
    measure: Measure,
    tally: Tally,
    parent: Any,
    offer: Any,
) -> bool:
    """Write into `offer` the best condition that makes `parent` more precise, if there is one.

    `members` are the rows that `parent` covers, and `tally.total` their counts by slot.
    """
    values = ranked.level_value[ranked.level_start[feature] : ranked.level_start[feature + 1]]
    is_categorical = ranked.is_categorical[feature]
    n_present = count_levels(members, ranked.ranks[feature], len(values), measure.n_slots, tally)
    best = _scan_levels(n_present, is_categorical, measure, tally, parent)
    clear_levels(n_present, measure.n_slots, tally)
    offer.score, offer.hits, offer.size, index, opposite, offer.if_missing = best
    offer.feature, offer.level = feature, tally.levels[index]
    offer.operator = (AMONG if is_categorical else AT_MOST) + opposite
    offer.threshold = -np.inf
    if offer.hits and not is_categorical and offer.level != MISSING_LEVEL:
        offer.threshold = midpoint(values[offer.level], values[tally.levels[index + 1]])
    return bool(offer.hits)


@step
def _scan_levels(
    n_present: int, is_categorical: bool, measure: Measure, tally: Tally, parent: Any
) -> Best:
    """Try each category, or all levels up to each cut, and the opposite of each.

    Missing values are tried on both sides. At their own level the first side has no values,
    which gives `IS MISSING` and `IS NOT MISSING`.
    """
    missing_hits, missing_size = _count_level(MISSING_LEVEL, measure, tally)
    known_hits, known_size = parent.hits - missing_hits, parent.size - missing_size
    best = (-np.inf, 0, 0, 0, False, False)
    first_hits = first_size = 0
    for index in range(n_present - (not is_categorical)):
        level = tally.levels[np.uint64(index)]
        if level != MISSING_LEVEL:
            level_hits, level_size = _count_level(level, measure, tally)
            first_hits = level_hits + (0 if is_categorical else first_hits)
            first_size = level_size + (0 if is_categorical else first_size)
        if measure.kind == LIKELIHOOD_RATIO:
            _count_first_side(level, is_categorical or index == 0, measure, tally)
        for if_missing in range(1 + (missing_size > 0)):
            for opposite in range(2):
                hits = known_hits - first_hits if opposite else first_hits
                size = known_size - first_size if opposite else first_size
                hits, size = hits + if_missing * missing_hits, size + if_missing * missing_size
                if hits * parent.size <= parent.hits * size or hits < measure.min_support:
                    continue
                if measure.kind == LIKELIHOOD_RATIO:
                    _count_covered(opposite, if_missing, measure, tally)
                score = quality(measure, hits, size, tally.label_total, parent)
                # Of equals, `=` reads better than `!=`, and says nothing of unseen categories.
                if score >= best[0] and (score, hits, not opposite) > (*best[:2], not best[4]):
                    best = (score, hits, size, index, bool(opposite), bool(if_missing))
    return best


@step
def _count_level(level: Any, measure: Measure, tally: Tally) -> tuple[int, int]:
    hits = int(tally.cells[cell(level, 0, measure.n_slots)])
    size = hits + tally.cells[cell(level, 1, measure.n_slots)]
    if measure.kind == LIKELIHOOD_RATIO:
        for slot in range(2, measure.n_slots):
            size += tally.cells[cell(level, slot, measure.n_slots)]
    return hits, size


@step
def _count_first_side(level: Any, afresh: bool, measure: Measure, tally: Tally) -> None:
    for slot in range(measure.n_slots):
        added = 0 if level == MISSING_LEVEL else tally.cells[cell(level, slot, measure.n_slots)]
        tally.left[slot] = added + (0 if afresh else tally.left[slot])


@step
def _count_covered(opposite: int, if_missing: int, measure: Measure, tally: Tally) -> None:
    for slot in range(measure.n_slots):
        missing = tally.cells[cell(MISSING_LEVEL, slot, measure.n_slots)]
        known = tally.total[slot] - missing - tally.left[slot] if opposite else tally.left[slot]
        tally.label_total[slot] = known + if_missing * missing
