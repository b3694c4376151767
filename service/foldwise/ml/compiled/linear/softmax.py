"""From scores to probabilities."""

import numpy as np

from foldwise.ml.compiled.jit import kernel
from foldwise.ml.compiled.layout import Floats, Integers


@kernel
def fill_softmax(scores: Floats, scored: Integers, base: Floats, probabilities: Floats) -> None:
    """scores: (scored classes, rows); base: (classes,); probabilities: (rows, classes)."""
    for row in range(len(probabilities)):
        own = probabilities[row]
        for label in range(len(base)):
            own[label] = base[label]
        for at in range(len(scored)):
            own[scored[at]] += scores[at, row]
        top, total = -np.inf, 0.0
        for score in own:
            top = max(top, score)
        for label in range(len(base)):
            own[label] = np.exp(own[label] - top)
            total += own[label]
        for label in range(len(base)):
            own[label] /= total
