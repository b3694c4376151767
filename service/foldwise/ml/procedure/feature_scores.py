"""How much each column says about the labels on its own."""

import numpy as np

from foldwise.contract.procedure import Criterion
from foldwise.ml.compiled.layout import Floats, Integers
from foldwise.ml.preparation.features import Sample


def rank_columns(
    train: Sample, owners: Integers, criterion: Criterion, bins: int = 10
) -> tuple[Integers, Floats]:
    """The columns, best first, and their scores. A date scores as its best feature."""
    score = _fisher if criterion == "fisher" else _impurity
    merits = np.array([score(train, feature, criterion, bins) for feature in range(len(owners))])
    by_column = np.maximum.reduceat(merits, np.flatnonzero(np.diff(owners, prepend=-1)))
    order = np.argsort(-by_column, kind="stable")
    return order, np.abs(by_column[order])


def _counts(train: Sample, feature: int) -> Floats:
    """(levels, classes), the missing cells first."""
    cells = train.features.ranked.ranks[feature, train.rows].astype(np.int64) * train.n_classes
    size = np.diff(train.features.ranked.level_start)[feature] * train.n_classes
    return (
        np.bincount(cells + train.labels, minlength=size)
        .reshape(-1, train.n_classes)
        .astype(np.float64)
    )


def _impurity(train: Sample, feature: int, criterion: Criterion, bins: int) -> float:
    counts = _counts(train, feature)
    if not train.features.is_categorical[feature]:
        sizes = counts[1:].sum(axis=1)
        places = (np.cumsum(sizes) - sizes) * bins // max(sizes.sum(), 1)
        counts = np.add.reduceat(counts, np.r_[0, np.flatnonzero(np.diff(places, prepend=-1)) + 1])
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    terms = 1 - shares if criterion == "gini" else -np.log2(np.where(shares > 0, shares, 1))
    return -float((counts * terms).sum() / counts.sum())


def _fisher(train: Sample, feature: int, _criterion: Criterion, _bins: int) -> float:
    counts, ranked = _counts(train, feature)[1:], train.features.ranked
    sizes = np.maximum(counts.sum(axis=0), 1)
    if train.features.is_categorical[feature]:
        means = counts / sizes
        within = (counts * (1 - means)).sum(axis=1)
    else:
        values = ranked.level_value[
            ranked.level_start[feature] + 1 : ranked.level_start[feature + 1]
        ]
        means = (values @ counts / sizes)[None]
        within = (counts * (values[:, None] - means) ** 2).sum()
    weights = counts.sum(axis=0)
    between = (means - (means @ weights / max(weights.sum(), 1))[:, None]) ** 2 @ weights
    return float(np.max(between / np.maximum(within, 1e-300), initial=0))
