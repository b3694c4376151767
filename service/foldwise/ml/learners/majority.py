"""The baseline."""

from dataclasses import dataclass

import numpy as np

from foldwise.contract.explanations import Contributions
from foldwise.contract.structure import AnyStructure
from foldwise.contract.structure.bayes import BayesStructure
from foldwise.ml.compiled.layout import Floats
from foldwise.ml.learners.base import Fitted, Learner, Params
from foldwise.ml.preparation.features import Sample, weights_of
from foldwise.ml.structure.naming import Naming
from foldwise.ml.threads import Threads


class MajorityParams(Params):
    """It has none."""


@dataclass(frozen=True)
class ClassShares(Fitted):
    shares: Floats

    def predict(self, values: Floats) -> Floats:
        return self.shares[None].repeat(len(values), axis=0)

    def explain(self, values: Floats, naming: Naming) -> list[Contributions]:
        only = Contributions(scale="probability", base=self.shares.tolist(), columns=[])
        return [only] * len(values)

    def structure(self, naming: Naming) -> AnyStructure:
        priors = self.shares.tolist()
        return BayesStructure(kind="majority", classes=naming.classes, priors=priors, features=[])


class Majority(Learner[MajorityParams]):
    """Ignores the features and answers the class shares. Any useful model must beat it."""

    name = "majority"
    params = MajorityParams
    fitted = ClassShares

    def fit(self, train: Sample, params: MajorityParams, seed: int, threads: Threads) -> Fitted:
        masses = train.class_counts * weights_of(train)
        return ClassShares(masses / masses.sum())

    def predict_left_out(self, train: Sample, params: MajorityParams) -> Floats:
        weights = weights_of(train)
        masses = np.tile(train.class_counts, (len(train.rows), 1))
        masses[np.arange(len(train.rows)), train.labels] -= 1
        return np.asarray(masses * weights / (masses @ weights)[:, None])
