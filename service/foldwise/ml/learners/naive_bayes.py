"""One naive Bayes model over numeric and categorical columns."""

from dataclasses import dataclass

import numpy as np
from pydantic import Field

from foldwise.ml.compiled import bayes
from foldwise.ml.compiled.layout import Integers
from foldwise.ml.learners.base import Fitted, Learner, Params
from foldwise.ml.preparation.features import Floats, Sample
from foldwise.ml.threads import Threads


class NaiveBayesParams(Params):
    alpha: float = Field(
        default=1.0, ge=0, le=1e9, description="Added to every category's count in every class."
    )


@dataclass(frozen=True)
class BayesTables(Fitted):
    log_prior: Floats  # (classes,)
    categorical: Integers  # Features; the i-th has the rows `starts[i]:starts[i + 1]` of the next.
    starts: Integers
    log_likelihood: Floats  # (categories, classes)
    numeric: Integers  # Features, which are mapped to [-1, 1] so that nothing overflows.
    centre: Floats
    half_width: Floats
    mean: Floats  # (numeric, classes)
    std: Floats

    def predict(self, values: Floats) -> Floats:
        joint = np.tile(self.log_prior, (len(values), 1))
        if len(self.categorical):
            bayes.add_category_terms(
                values, self.categorical, self.starts, self.log_likelihood, joint
            )
        if len(self.numeric):
            gaussians = self.centre, self.half_width, self.mean, self.std, np.log(self.std)
            bayes.add_gaussian_terms(values, self.numeric, *gaussians, joint)
        # Without smoothing a row can rule out every class. It then tells us nothing.
        joint[np.isneginf(joint).all(axis=1)] = self.log_prior
        odds: Floats = np.exp(joint - joint.max(axis=1, keepdims=True))
        odds /= odds.sum(axis=1, keepdims=True)
        return odds


class NaiveBayes(Learner[NaiveBayesParams]):
    """Treats features as independent within a class: counts for categories, Gaussians for numbers.

    A missing value or an unseen category contributes nothing.
    """

    name = "naive_bayes"
    params = NaiveBayesParams
    fitted = BayesTables

    def fit(self, train: Sample, params: NaiveBayesParams, seed: int, threads: Threads) -> Fitted:
        with np.errstate(divide="ignore"):
            log_prior = np.log(train.class_counts / len(train.rows))
        tables = (*_fit_tables(train, params.alpha), *_fit_gaussians(train))
        return BayesTables(log_prior, *tables)


def _fit_tables(train: Sample, alpha: float) -> tuple[Integers, Integers, Floats]:
    ranked = train.features.ranked
    sizes = np.diff(ranked.level_start) - 1
    features = np.flatnonzero(ranked.is_categorical & (sizes > 0))
    starts = np.cumsum([0, *sizes[features]])
    counts = np.zeros((starts[-1], train.n_classes))
    if len(features) == 0:
        return features, starts, counts
    bayes.count_categories(ranked, features, train.rows, train.labels, counts)
    is_seen = counts.any(axis=1, keepdims=True)
    owner = np.repeat(np.arange(len(features)), sizes[features])
    class_size = np.add.reduceat(counts, starts[:-1])[owner]
    n_seen = np.add.reduceat(is_seen, starts[:-1], dtype=np.int64)[owner]
    # A class in which the column is always missing finds all of its categories equally likely.
    smoothing = np.where(class_size > 0, alpha, 1.0)
    with np.errstate(divide="ignore", invalid="ignore"):
        log_likelihood = np.log((counts + smoothing) / (class_size + smoothing * n_seen))
    return features, starts, np.where(is_seen, log_likelihood, 0.0)


def _fit_gaussians(train: Sample) -> tuple[Integers, Floats, Floats, Floats, Floats]:
    ranked = train.features.ranked
    features = np.flatnonzero(~ranked.is_categorical)
    ranges = np.zeros((3, len(features)))
    moments = np.zeros((3, len(features), train.n_classes))
    if len(features):
        occurs = np.empty(np.diff(ranked.level_start).max(), np.bool_)
        bayes.measure_numbers(ranked, features, train.rows, train.labels, occurs, ranges, moments)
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
