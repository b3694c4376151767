"""Naive Bayes as a predictor, and as something to read."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from foldwise.contract.structure import AnyStructure
from foldwise.contract.structure.bayes import BayesFeature, BayesStructure, Likelihood
from foldwise.ml.compiled.bayes import sums
from foldwise.ml.compiled.layout import Floats, Integers
from foldwise.ml.learners.base import Fitted
from foldwise.ml.structure.clause import Clause
from foldwise.ml.structure.naming import Naming


def discretize(values: Floats, binned: Integers, edges: Floats) -> Floats:
    """`values` with the numbers of the `binned` features replaced by their bins."""
    if len(binned):
        values = values.copy()
        sums.put_in_bins(values, binned, edges)
    return values


@dataclass(frozen=True)
class BayesTables(Fitted):
    log_prior: Floats  # (classes,)
    binned: Integers  # Numeric features that are counted like categorical ones.
    edges: Floats  # (binned, bins - 1), infinite where unused.
    counted: Integers  # Features; the i-th has the rows `starts[i]:starts[i + 1]` of the table.
    starts: Integers
    log_likelihood: Floats  # (categories, classes); zero for an unseen category.
    gaussian: Integers  # Features, which are mapped to [-1, 1] so that nothing overflows.
    centre: Floats
    half_width: Floats
    mean: Floats  # (gaussian, classes)
    std: Floats

    def predict(self, values: Floats) -> Floats:
        joint = np.tile(self.log_prior, (len(values), 1))
        if len(self.counted):
            codes = discretize(values, self.binned, self.edges)
            sums.add_category_terms(codes, self.counted, self.starts, self.log_likelihood, joint)
        if len(self.gaussian):
            curves = self.centre, self.half_width, self.mean, self.std, np.log(self.std)
            sums.add_gaussian_terms(
                values, self.gaussian, *curves, np.empty(len(self.gaussian)), joint
            )
        # Without smoothing a row can rule out every class. It then tells us nothing.
        joint[np.isneginf(joint).all(axis=1)] = self.log_prior
        odds: Floats = np.exp(joint - joint.max(axis=1, keepdims=True))
        odds /= odds.sum(axis=1, keepdims=True)
        return odds

    def structure(self, naming: Naming) -> AnyStructure:
        features = dict(self._read_tables(naming)) | dict(self._read_gaussians(naming))
        return BayesStructure(
            kind="naive_bayes",
            classes=naming.classes,
            priors=np.exp(self.log_prior).tolist(),
            features=[features[feature] for feature in sorted(features)],
        )

    def _read_tables(self, naming: Naming) -> Iterator[tuple[int, BayesFeature]]:
        edges = dict(zip(self.binned.tolist(), self.edges.tolist(), strict=True))
        for place, feature in enumerate(self.counted.tolist()):
            rows = np.exp(self.log_likelihood[self.starts[place] : self.starts[place + 1]])
            table = [
                Likelihood(
                    conditions=[
                        *map(naming.condition, _clauses(feature, code, edges.get(feature)))
                    ],
                    likelihoods=row.tolist(),
                )
                for code, row in enumerate(rows)
            ]
            yield feature, BayesFeature(**dict(naming.features[feature]), table=table)

    def _read_gaussians(self, naming: Naming) -> Iterator[tuple[int, BayesFeature]]:
        half_width = self.half_width[:, None]
        means, stds = self.centre[:, None] + self.mean * half_width, self.std * half_width
        for feature, mean, std in zip(self.gaussian, means.tolist(), stds.tolist(), strict=True):
            yield feature, naming.gaussians(feature, mean, std)


def _clauses(feature: int, code: int, edges: list[float] | None) -> list[Clause]:
    if edges is None:
        return [Clause("in", feature, codes=(code,))]
    low, high = [-np.inf, *edges, np.inf][code : code + 2]
    lower = [Clause(">", feature, low)] if code else []
    return [*lower, Clause("<=", feature, high)] if high < np.inf else lower
