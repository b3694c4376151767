"""Drawing the rows that a rule is pruned on."""

import numpy as np

from foldwise.ml.compiled.counting.tally import ONE
from foldwise.ml.compiled.draws import below, derive
from foldwise.ml.compiled.jit import kernel, lowest_bit
from foldwise.ml.compiled.layout import Integers
from foldwise.ml.compiled.rules.layout import Bits


@kernel
def draw_third(rows: Bits, labels: Integers, seed: int, n_seen: Integers, drawn: Bits) -> None:
    """Draw one at random from every three of a class's `rows`, and never the first.

    n_seen: zeros by class; drawn: zeros.
    """
    for index in range(len(rows)):
        word = rows[index]
        while word:
            bit = lowest_bit(word)
            label = labels[index * 64 + bit]
            trio, place = divmod(n_seen[label] - 1, 3)
            is_drawn = (trio >= 0) & (below(3, derive(seed, label), trio) == place)
            drawn[index] |= np.uint64(is_drawn) << np.uint64(bit)
            n_seen[label] += 1
            word &= word - ONE
