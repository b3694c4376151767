"""Finding identical rows, and dealing groups of rows into folds."""

import numpy as np

from foldwise.ml.compiled.draws import derive
from foldwise.ml.compiled.jit import kernel
from foldwise.ml.compiled.layout import Floats, Integers


@kernel
def hash_rows(values: Floats, hashes: Integers) -> None:
    """A 64-bit hash of each row of (rows, features). All NaNs are alike, as are 0 and -0."""
    for row in range(len(values)):
        hashes[row] = 0
    for feature in range(values.shape[1]):
        for row in range(len(values)):
            value = values[row, feature] + 0.0
            bits = np.float64(value).view(np.int64) if value == value else -1
            hashes[row] = derive(hashes[row] ^ bits, feature)


@kernel
def deal_groups(
    starts: Integers,
    strata: Integers,
    counts: Integers,
    weights: Floats,
    shares: Floats,
    filled: Floats,
    parts: Integers,
) -> None:
    """Put each group, in turn, in the part that is furthest behind its share of the group's strata.

    Group i has `counts[at]` rows of `strata[at]`, for `at` from `starts[i]` up to `starts[i + 1]`.
    weights: how much each stratum's unevenness counts.
    filled: (strata + 1, parts) of zeros; its last row counts all strata. No part is left empty.
    """
    total = filled[-1]
    n_empty = len(shares)
    for group in range(len(parts)):
        only_empty = len(parts) - group <= n_empty
        best, best_load = 0, (np.inf, np.inf)
        for part in range(len(shares)):
            own = 0.0
            for at in range(starts[group], starts[group + 1]):
                stratum = strata[at]
                own += weights[stratum] * counts[at] * (filled[stratum, part] + counts[at] / 2)
            load = (own / shares[part], total[part] / shares[part])
            if load < best_load and not (only_empty and total[part]):
                best, best_load = part, load
        n_empty -= total[best] == 0
        for at in range(starts[group], starts[group + 1]):
            filled[strata[at], best] += counts[at]
            total[best] += counts[at]
        parts[group] = best
