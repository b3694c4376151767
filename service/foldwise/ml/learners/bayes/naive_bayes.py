"""One naive Bayes model over numeric and categorical columns."""

from typing import Literal

import numpy as np
from pydantic import Field

from foldwise.ml.compiled.bayes import sums
from foldwise.ml.compiled.counting.layout import Tally
from foldwise.ml.compiled.layout import Floats, Integers, Records
from foldwise.ml.learners.base import Learner, Params
from foldwise.ml.learners.bayes.fitted import BayesTables, discretize
from foldwise.ml.learners.counting import as_members, new_tally
from foldwise.ml.learners.priors import Priors, in_class_order, log_priors
from foldwise.ml.preparation.features import Sample
from foldwise.ml.preparation.target import Target
from foldwise.ml.threads import Threads


class NaiveBayesParams(Params):
    alpha: float = Field(
        default=1.0, ge=0, le=1e9, description="Added to every category's count in every class."
    )
    numeric: Literal["gaussian", "discretized"] = Field(
        default="gaussian", description="A Gaussian for each class, or bins counted as categories."
    )
    bins: int = Field(default=10, ge=2, le=1000, description="Most bins, of about equal size.")
    priors: Priors = "empirical"


class NaiveBayes(Learner[NaiveBayesParams]):
    """Treats features as independent within a class: counts for categories, Gaussians for numbers.

    A missing value or an unseen category contributes nothing.
    """

    name = "naive_bayes"
    params = NaiveBayesParams
    fitted = BayesTables
    default_grid = {"numeric": ["gaussian", "discretized"], "alpha": [0.1, 0.5, 1.0, 3.0]}
    needs = {"bins": ("numeric", "discretized")}

    def bind(self, params: NaiveBayesParams, target: Target) -> NaiveBayesParams:
        return params.model_copy(update={"priors": in_class_order(params.priors, target)})

    def fit(
        self, train: Sample, params: NaiveBayesParams, seed: int, threads: Threads
    ) -> BayesTables:
        numeric = np.flatnonzero(~train.features.is_categorical)
        is_gaussian = params.numeric == "gaussian"
        binned, edges = _cut_bins(train, numeric[:0] if is_gaussian else numeric, params.bins)
        tables = _fit_tables(train, binned, edges, params.alpha)
        gaussians = _fit_gaussians(train, numeric if is_gaussian else numeric[:0])
        arrays = (binned, edges, *tables, *gaussians)
        return BayesTables(log_priors(params.priors, train), *arrays)


def _counting_space(train: Sample, slots: Integers) -> tuple[Records, Tally]:
    """`slots` says where each class is counted."""
    tally = new_tally(int(np.diff(train.features.ranked.level_start).max()), int(slots.max()) + 1)
    return as_members(train), tally._replace(slot=slots.astype(np.uint32))


def _cut_bins(train: Sample, features: Integers, n_bins: int) -> tuple[Integers, Floats]:
    edges = np.full((len(features), n_bins - 1), np.inf)
    if len(features):
        space = _counting_space(train, np.zeros(train.n_classes, np.int64))
        sums.cut_bins(train.features.ranked, features, *space, edges)
    varies = np.isfinite(edges[:, 0])
    return features[varies], edges[varies]


def _fit_tables(
    train: Sample, binned: Integers, edges: Floats, alpha: float
) -> tuple[Integers, Integers, Floats]:
    ranked = train.features.ranked
    sizes = (np.diff(ranked.level_start) - 1) * ranked.is_categorical
    sizes[binned] = np.isfinite(edges).sum(axis=1) + 1
    features = np.flatnonzero(sizes)
    starts = np.cumsum([0, *sizes[features]])
    counts = np.zeros((starts[-1], train.n_classes))
    if len(features) == 0:
        return features, starts, counts
    codes = discretize(train.features.values, binned, edges)
    sums.count_categories(codes, features, starts, train.rows, train.labels, counts)
    is_seen = counts.any(axis=1, keepdims=True)
    owner = np.repeat(np.arange(len(features)), sizes[features])
    class_size = np.add.reduceat(counts, starts[:-1])[owner]
    n_seen = np.add.reduceat(is_seen, starts[:-1], dtype=np.int64)[owner]
    # A class in which the column is always missing finds all of its categories equally likely.
    smoothing = np.where(class_size > 0, alpha, 1.0)
    with np.errstate(divide="ignore", invalid="ignore"):
        log_likelihood = np.log((counts + smoothing) / (class_size + smoothing * n_seen))
    return features, starts, np.where(is_seen, log_likelihood, 0.0)


def _fit_gaussians(
    train: Sample, features: Integers
) -> tuple[Integers, Floats, Floats, Floats, Floats]:
    ranges = np.zeros((3, len(features)))
    moments = np.zeros((3, len(features), train.n_classes))
    if len(features):
        space = _counting_space(train, np.arange(train.n_classes))
        sums.measure_numbers(train.features.ranked, features, *space, ranges, moments)
    varies = ranges[1] > 0
    centre, half_width, n_distinct = (row[varies] for row in ranges)
    count, mean, squares = (table[varies] for table in moments)

    # A class in which the column is always missing gets the Gaussian of all classes together.
    total = count.sum(axis=1, keepdims=True)
    overall_mean = (count * mean).sum(axis=1, keepdims=True) / total
    overall_squares = (squares + count * (mean - overall_mean) ** 2).sum(axis=1, keepdims=True)
    variance = np.where(count > 0, squares / np.maximum(count, 1), overall_squares / total)
    # No class is known more finely than the column is measured: as in Weka, a sixth of the mean
    # gap between distinct values. A class that happens to be constant then cannot veto a row.
    least_std = 2 / (n_distinct[:, None] - 1) / 6
    std = np.maximum(np.sqrt(variance), least_std)
    return features[varies], centre, half_width, np.where(count > 0, mean, overall_mean), std
