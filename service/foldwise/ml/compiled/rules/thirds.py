"""Drawing the rows that a rule is pruned on."""

import numpy as np
from numpy.typing import NDArray

from foldwise.ml.compiled.counting.tally import ONE
from foldwise.ml.compiled.draws import below, derive
from foldwise.ml.compiled.jit import kernel, lowest_bit, step
from foldwise.ml.compiled.layout import Integers
from foldwise.ml.compiled.rules.layout import Bits

UNDECIDED = -1


@kernel
def draw_third(
    rows: Bits,
    labels: Integers,
    groups: Integers,
    seed: int,
    n_seen: Integers,
    sides: NDArray[np.int8],
    drawn: Bits,
) -> None:
    """Draw one at random from every three of a class's `rows`, and never the first.

    A group's first row draws for all of it. groups: by row, or empty; sides: UNDECIDED by group;
    n_seen: zeros by class; drawn: zeros.
    """
    for index in range(len(rows)):
        word = rows[index]
        while word:
            bit = lowest_bit(word)
            row = index * 64 + bit
            side = sides[groups[row]] if len(groups) else UNDECIDED
            if side == UNDECIDED:
                side = _draw_next(labels[row], seed, n_seen)
                if len(groups):
                    sides[groups[row]] = side
            drawn[index] |= np.uint64(side) << np.uint64(bit)
            word &= word - ONE


@step
def _draw_next(label: int, seed: int, n_seen: Integers) -> int:
    trio, place = divmod(n_seen[label] - 1, 3)
    n_seen[label] += 1
    return int((trio >= 0) & (below(3, derive(seed, label), trio) == place))
