"""One naive Bayes model over numeric and categorical columns."""

from typing import Literal

import numpy as np
from pydantic import Field

from foldwise.ml.compiled.layout import Floats
from foldwise.ml.learners.base import Learner, Params
from foldwise.ml.learners.bayes import categories
from foldwise.ml.learners.bayes.fitted import BayesTables
from foldwise.ml.learners.bayes.gaussians import fit_gaussians
from foldwise.ml.learners.bayes.left_out import from_totals
from foldwise.ml.learners.priors import Priors, in_class_order, log_priors
from foldwise.ml.preparation.features import Sample
from foldwise.ml.preparation.target import Target
from foldwise.ml.threads import ONE_THREAD, Threads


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
        to_bin, to_curve = (numeric[:0], numeric) if is_gaussian else (numeric, numeric[:0])
        binned, edges = categories.find_edges(train, to_bin, params.bins)
        counted, starts, rows, class_size, n_seen = categories.count(train, binned, edges)
        logs = categories.log_likelihoods(rows, class_size, n_seen, params.alpha)
        tables = counted, starts, np.where(rows.any(axis=1, keepdims=True), logs, 0.0)
        arrays = (binned, edges, *tables, *fit_gaussians(train, to_curve))
        return BayesTables(log_priors(params.priors, train), *arrays)

    def predict_left_out(self, train: Sample, params: NaiveBayesParams) -> Floats | None:
        if params.numeric == "discretized" and not train.features.is_categorical.all():
            return None  # Any row can move the edges of the bins.
        probabilities, is_inexact = from_totals(train, params.priors, params.alpha)
        for place in np.flatnonzero(is_inexact):
            others = self.fit(
                train.subset(np.arange(len(train.rows)) != place), params, 0, ONE_THREAD
            )
            probabilities[place] = others.predict(train.features.values[train.rows[[place]]])[0]
        return probabilities
