"""Naive Bayes as a predictor, and as something to read."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from foldwise.contract.explanations import Contributions
from foldwise.contract.structure import AnyStructure
from foldwise.contract.structure.bayes import BayesFeature, BayesStructure, Likelihood
from foldwise.ml.compiled.bayes.scores import Evidence, explain_rows, predict_rows
from foldwise.ml.compiled.layout import Floats, Integers
from foldwise.ml.learners.base import Fitted
from foldwise.ml.learners.bayes.categories import discretize
from foldwise.ml.structure.clause import Clause
from foldwise.ml.structure.naming import Naming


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

    @cached_property
    def _evidence(self) -> Evidence:
        curves = np.stack([self.mean.T, 1 / self.std.T, np.log(self.std.T)], axis=1)
        tables = self.counted, self.starts, self.log_likelihood
        ranges = np.stack([self.centre, self.half_width])
        return Evidence(self.log_prior, *tables, self.gaussian, ranges, curves.copy(order="C"))

    def predict(self, values: Floats) -> Floats:
        joint = np.empty((len(values), len(self.log_prior)))
        codes = discretize(values, self.binned, self.edges)
        predict_rows(self._evidence, codes, np.empty((2, len(self.gaussian))), joint)
        return joint

    def explain(self, values: Floats, naming: Naming) -> list[Contributions]:
        by_feature = np.zeros((*values.shape, len(self.log_prior)))
        codes = discretize(values, self.binned, self.edges)
        explain_rows(self._evidence, codes, np.empty((2, len(self.gaussian))), by_feature)
        # A row that rules out every class gets the priors.
        by_feature[np.isneginf(self.log_prior + by_feature.sum(axis=1)).all(axis=1)] = 0
        return naming.contributions("score", self.log_prior, by_feature)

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
