"""A table of likelihoods for each categorical feature, and for each that is cut into bins."""

from typing import NamedTuple

import numpy as np

from foldwise.ml.compiled.bayes.tables import count_categories, cut_bins, find_sizes, put_in_bins
from foldwise.ml.compiled.layout import Floats, Integers
from foldwise.ml.learners.counting import as_members, new_tally
from foldwise.ml.preparation.features import Sample


class Counts(NamedTuple):
    """The i-th feature has the rows `starts[i]:starts[i + 1]` of the tables."""

    features: Integers
    starts: Integers
    rows: Floats  # (categories, classes)
    class_size: Floats  # (categories, classes): the class's rows in which the feature is present.
    n_seen: Integers  # (categories, 1): how many of the feature's categories have rows.


def find_edges(train: Sample, features: Integers, n_bins: int) -> tuple[Integers, Floats]:
    """The features that vary, and (features, bins - 1) of edges, infinite where unused."""
    edges = np.full((len(features), n_bins - 1), np.inf)
    if len(features):
        ranked = train.features.ranked
        tally = new_tally(int(np.diff(ranked.level_start).max()), 1)
        tally = tally._replace(slot=np.zeros(train.n_classes, np.uint32))
        cut_bins(ranked, features, as_members(train), tally, edges)
    varies = np.isfinite(edges[:, 0])
    return features[varies], edges[varies]


def discretize(values: Floats, binned: Integers, edges: Floats) -> Floats:
    """`values` with the numbers of the `binned` features replaced by their bins."""
    if len(binned):
        values = values.copy()
        put_in_bins(values, binned, edges)
    return values


def count(train: Sample, binned: Integers, edges: Floats) -> Counts:
    """Of the categorical features and the `binned` ones."""
    values, categorical = train.features.values, np.flatnonzero(train.features.is_categorical)
    sizes, found = np.zeros(values.shape[1], np.int64), np.zeros(len(categorical), np.int64)
    find_sizes(values, categorical, train.rows, found)
    sizes[categorical], sizes[binned] = found, np.isfinite(edges).sum(axis=1) + 1
    features = np.flatnonzero(sizes)
    starts = np.cumsum([0, *sizes[features]])
    rows = np.zeros((starts[-1], train.n_classes))
    if len(features) == 0:
        return Counts(features, starts, rows, rows, np.zeros((0, 1), np.int64))
    codes = discretize(values, binned, edges)
    count_categories(codes, features, starts, train.rows, train.labels, rows)
    owner = np.repeat(np.arange(len(features)), sizes[features])
    n_seen = np.add.reduceat(rows.any(axis=1, keepdims=True), starts[:-1], dtype=np.int64)
    return Counts(features, starts, rows, np.add.reduceat(rows, starts[:-1])[owner], n_seen[owner])


def log_likelihoods(rows: Floats, class_size: Floats, n_seen: Integers, alpha: float) -> Floats:
    """From tables as in `Counts`."""
    # A class in which the column is always missing finds all of its categories equally likely.
    smoothing = np.where(class_size > 0, alpha, 1.0)
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.asarray(np.log((rows + smoothing) / (class_size + smoothing * n_seen)))
