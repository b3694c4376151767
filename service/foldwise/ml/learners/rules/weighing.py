"""Class weights as whole numbers, whose sums are exact and whose ties are therefore ties."""

from typing import NamedTuple

import numpy as np

from foldwise.ml.compiled.layout import Integers
from foldwise.ml.preparation.features import Sample

_HEAVIEST_ROW = 2**16 - 1
_HEAVIEST_SAMPLE = 2**30

HEAVIEST_EVIDENCE = 16
"""In mean weights. Capped, so that one tiny class does not make all the others count for little."""


class Weights(NamedTuple):
    by_class: Integers
    one: float
    """The weight that counts as one row of evidence, against Laplace's prior or a rule's bits."""


def whole_weights(train: Sample) -> Weights:
    """As fine as the compiled counters can hold. Without class weights, or equal ones, ones."""
    counts, weights = train.class_counts, train.class_weights
    if weights is None or np.ptp(weights[counts > 0]) == 0:
        return Weights(np.ones(train.n_classes, np.int64), 1.0)
    weights = weights * (counts > 0)
    scale = np.minimum(_HEAVIEST_ROW / weights.max(), _HEAVIEST_SAMPLE / (weights @ counts))
    whole = np.maximum(np.rint(weights * scale), 1)
    # A heavy row is still one observation, so the sample is worth only Kish's effective size.
    total = whole @ counts
    capped = np.minimum(whole, HEAVIEST_EVIDENCE * total / counts.sum())
    return Weights(whole.astype(np.int64), float(capped * whole @ counts / total))
