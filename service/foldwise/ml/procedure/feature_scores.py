"""How much each column says about the labels on its own."""

import numpy as np

from foldwise.contract.procedure import Criterion
from foldwise.ml.compiled.columns import scores
from foldwise.ml.compiled.layout import Floats, Integers
from foldwise.ml.preparation.features import Sample


def rank_columns(
    train: Sample, owners: Integers, criterion: Criterion, bins: int = 10, best_cut: bool = False
) -> tuple[Integers, Floats]:
    """The columns, best first, and their scores. A date scores as its best feature."""
    ranked, counts = train.features.ranked, train.class_counts
    by_label = train.rows[np.argsort(train.labels.astype(np.uint16), kind="stable")]
    classes = scores.ByClass(by_label, np.cumsum([0, *counts[counts > 0]]))
    n_levels, found = int(np.diff(ranked.level_start).max()), np.empty(len(owners))
    space = np.zeros((3, n_levels), np.int64)
    if criterion == "fisher":
        scores.fisher_scores(ranked, classes, space, np.empty(n_levels), found)
    else:
        scores.bin_impurities(ranked, classes, bins, criterion == "entropy", space, found)
        if best_cut:
            space = np.empty((4, n_levels + len(by_label)), np.int64)
            scores.cut_impurities(ranked, classes, criterion == "entropy", space, found)
    sign = -1 if criterion == "fisher" else 1
    by_column = np.minimum.reduceat(sign * found, np.flatnonzero(np.diff(owners, prepend=-1)))
    order = np.argsort(by_column.round(12), kind="stable")
    return order, np.abs(by_column[order])
