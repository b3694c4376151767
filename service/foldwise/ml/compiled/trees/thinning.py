"""A bootstrap that takes fewer rows of some classes."""

import numpy as np
from numpy.typing import NDArray

from foldwise.ml.compiled.draws import below, derive
from foldwise.ml.compiled.jit import kernel
from foldwise.ml.compiled.layout import Floats, Integers

STEPS = 1 << 30


@kernel
def draw_thinned(seed: int, labels: Integers, rates: Floats, weights: NDArray[np.uint16]) -> None:
    """As `draw_bootstrap`, but each draw after the first is kept at its class's rate."""
    for row in range(len(weights)):
        weights[row] = 0
    keeping = derive(seed, -1)
    for draw in range(len(weights)):
        place = np.uint64(below(len(weights), seed, draw))
        weights[place] += (below(STEPS, keeping, draw) < rates[labels[place]] * STEPS) | (draw == 0)
