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
    sizes: Integers, strata: Integers, shares: Floats, filled: Floats, parts: Integers
) -> None:
    """Put each group, in turn, in the part that is furthest behind its share of that stratum.

    filled: (strata + 1, parts) of zeros; its last row counts all strata. No part is left empty.
    """
    total = filled[-1]
    n_empty = len(shares)
    for group in range(len(sizes)):
        own, half = filled[strata[group]], sizes[group] / 2
        only_empty = len(sizes) - group <= n_empty
        best, best_load = 0, (np.inf, np.inf)
        for part in range(len(shares)):
            load = ((own[part] + half) / shares[part], total[part] / shares[part])
            if load < best_load and not (only_empty and total[part]):
                best, best_load = part, load
        n_empty -= total[best] == 0
        own[best] += sizes[group]
        total[best] += sizes[group]
        parts[group] = best
