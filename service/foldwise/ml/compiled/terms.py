"""The weighted sum of features in an oblique test, of a tree or of a rule."""

import numpy as np

from foldwise.ml.compiled.jit import step
from foldwise.ml.compiled.layout import Floats, Records

TERM = np.dtype([("feature", "<i8"), ("weight", "<f8")])


@step
def weighted_sum(terms: Records, row: Floats) -> float:
    """The value that an oblique test compares, in training and prediction alike."""
    total = 0.0
    for index in range(len(terms)):
        total += terms[index].weight * row[terms[index].feature]
    return total if np.isfinite(total) else np.nan
