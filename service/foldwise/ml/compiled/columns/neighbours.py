"""How well each feature alone tells each class, judged without fitting anything."""

import numpy as np

from foldwise.ml.compiled.jit import kernel
from foldwise.ml.compiled.layout import MISSING_LEVEL, Integers, Ranked


@kernel
def match_neighbours(
    ranked: Ranked,
    rows: Integers,
    labels: Integers,
    space: Integers,
    matches: Integers,
    gaps: Integers,
) -> None:
    """Count the rows whose label is that of the row before them with the same value.

    The first with a number looks to the next lower one. `rows` must be in random order.
    space: (2, levels); matches and gaps, the missing cells: (features, classes) of zeros.
    """
    first, last = space[0], space[1]
    for feature in range(len(matches)):
        ranks, own, missing = ranked.ranks[feature], matches[feature], gaps[feature]
        n_levels = ranked.level_start[feature + 1] - ranked.level_start[feature]
        for level in range(n_levels):
            last[level] = -1
        for place in range(len(rows)):
            level, label = ranks[np.uint64(rows[place])], labels[place]
            if last[level] < 0:
                first[level] = label
            if level == MISSING_LEVEL:
                missing[label] += 1
            own[np.uint64(label)] += last[level] == label
            last[level] = label
        before = -1
        for level in range(1, 0 if ranked.is_categorical[feature] else n_levels):
            if last[level] >= 0:
                own[first[level]] += first[level] == before
                before = last[level]
