"""How a forest spends class weights: on the rows that each tree draws, and then on their worth.

Trees that grow until their leaves are pure hardly feel a weight, whether a row carries it or is
repeated by it. They do when the light classes are thinned, which widens the heavy ones' leaves.
"""

import numpy as np

from foldwise.ml.compiled.layout import Floats, Integers

MOST_THINNING = 16
"""A very rare class does not shrink each tree's sample to less than about this part."""

FEWEST_ROWS = 20
"""No class is thinned to fewer, however light it is, or its shape would be lost."""


def draw_rates(class_counts: Integers, class_weights: Floats) -> Floats:
    """The share of each class that a tree draws: all of the heaviest, the rest in proportion."""
    heaviest = min(class_weights[class_counts > 0].max(), MOST_THINNING)
    fewest = FEWEST_ROWS / np.maximum(class_counts, 1)
    return np.asarray(np.clip(class_weights / heaviest, np.minimum(fewest, 1), 1))
