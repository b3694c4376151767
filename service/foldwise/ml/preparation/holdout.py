"""Setting some of a learner's training rows aside, to prune on."""

import numpy as np

from foldwise.ml.preparation.features import Sample

EVERY = 5


def set_aside(train: Sample, seed: int) -> tuple[Sample, Sample]:
    """The rows to grow on, and a random fifth of each class, rounded down, to prune on."""
    order = np.lexsort((np.random.default_rng(seed).random(len(train.rows)), train.labels))
    first_of_class = np.cumsum(train.class_counts) - train.class_counts
    place_in_class = np.arange(len(order)) - first_of_class[train.labels[order]]
    is_aside = np.empty(len(order), np.bool_)
    is_aside[order] = place_in_class % EVERY == EVERY - 1
    return train.subset(~is_aside), train.subset(is_aside)
