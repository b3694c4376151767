"""The best condition on one feature to add to a rule."""

from typing import Any

import numpy as np

from foldwise.ml.compiled.counting.layout import Tally
from foldwise.ml.compiled.counting.tally import cell, clear_levels, count_levels
from foldwise.ml.compiled.jit import step
from foldwise.ml.compiled.layout import MISSING_LEVEL, Ranked, Records
from foldwise.ml.compiled.midpoint import midpoint
from foldwise.ml.compiled.rules.layout import AMONG, AT_MOST, N_SLOTS, OTHERS, OWN, Measure
from foldwise.ml.compiled.rules.quality import Standing, quality

Best = tuple[float, int, int, int, bool, bool]
"""Score, hits, size, index into `tally.levels`, whether it is the opposite, if_missing."""


@step
def find_condition(
    members: Records,
    feature: int,
    ranked: Ranked,
    measure: Measure,
    tally: Tally,
    parent: Standing,
    offer: Any,
) -> bool:
    """Write into `offer` the best condition that makes `parent` more precise, if there is one.

    `members` are the rows that `parent` covers. `offer.score` comes in as the least of interest.
    """
    values = ranked.level_value[ranked.level_start[feature] : ranked.level_start[feature + 1]]
    n_present = count_levels(members, ranked.ranks[feature], len(values), N_SLOTS, tally)
    is_categorical, has_missing = ranked.is_categorical[feature], tally.levels[0] == MISSING_LEVEL
    best = (float(offer.score), 0, 0, 0, True, False)
    if is_categorical or has_missing or measure.is_weighted:
        best = _scan_levels(best, n_present, is_categorical, has_missing, measure, tally, parent)
    else:  # Given constants, the compiler makes a faster copy for the commonest case.
        plain = Measure(*measure[:-1], False)
        best = _scan_levels(best, n_present, False, False, plain, tally, parent)
    clear_levels(n_present, N_SLOTS, tally)
    offer.score, offer.hits, offer.size, index, opposite, offer.if_missing = best
    offer.feature, offer.level = feature, tally.levels[index]
    offer.operator = (AMONG if is_categorical else AT_MOST) + opposite
    offer.threshold = -np.inf
    if offer.hits and not is_categorical and offer.level != MISSING_LEVEL:
        offer.threshold = midpoint(values[offer.level], values[tally.levels[index + 1]])
    return bool(offer.hits)


@step
def _scan_levels(
    best: Best,
    n_present: int,
    is_categorical: bool,
    has_missing: bool,
    measure: Measure,
    tally: Tally,
    parent: Standing,
) -> Best:
    """Try each category, or all levels up to each cut, and the opposite of each.

    Missing values are tried on both sides. At their own level the first side has no values,
    which gives `IS MISSING` and `IS NOT MISSING`.
    """
    missing_hits, missing_size = _count_level(MISSING_LEVEL, tally)
    known_hits, known_size = parent[1] - missing_hits, parent[2] - missing_size
    first_hits = first_size = 0
    for index in range(n_present - (not is_categorical)):
        if index or not has_missing:
            level_hits, level_size = _count_level(tally.levels[np.uint64(index)], tally)
            first_hits = level_hits + (0 if is_categorical else first_hits)
            first_size = level_size + (0 if is_categorical else first_size)
        for if_missing in range(1 + has_missing):
            for opposite in range(2):
                hits = known_hits - first_hits if opposite else first_hits
                size = known_size - first_size if opposite else first_size
                hits, size = hits + if_missing * missing_hits, size + if_missing * missing_size
                score = quality(measure, hits, size, parent)
                if score < best[0] or not _is_refinement(hits, size, measure, parent):
                    continue
                # Of equals, `=` reads better than `!=`, and leaves unseen categories out.
                if (score, hits, not opposite) > (best[0], best[1], not best[4]):
                    best = (score, hits, size, index, bool(opposite), bool(if_missing))
    return best


@step
def _is_refinement(hits: int, size: int, measure: Measure, parent: Standing) -> bool:
    _, parent_hits, parent_size = parent
    return hits >= measure.min_support and hits * parent_size > parent_hits * size


@step
def _count_level(level: Any, tally: Tally) -> tuple[int, int]:
    hits = int(tally.cells[cell(level, OWN, N_SLOTS)])
    return hits, hits + tally.cells[cell(level, OTHERS, N_SLOTS)]
