"""The baseline."""

from dataclasses import dataclass

import numpy as np

from foldwise.contract.structure import AnyStructure
from foldwise.contract.structure.bayes import BayesStructure
from foldwise.ml.compiled.layout import Floats
from foldwise.ml.learners.base import Fitted, Learner, Params
from foldwise.ml.preparation.features import Sample
from foldwise.ml.structure.naming import Naming
from foldwise.ml.threads import Threads


class MajorityParams(Params):
    """It has none."""


@dataclass(frozen=True)
class ClassShares(Fitted):
    shares: Floats

    def predict(self, values: Floats) -> Floats:
        return np.tile(self.shares, (len(values), 1))

    def structure(self, naming: Naming) -> AnyStructure:
        priors = self.shares.tolist()
        return BayesStructure(kind="majority", classes=naming.classes, priors=priors, features=[])


class Majority(Learner[MajorityParams]):
    """Ignores the features and answers the class shares. Any useful model must beat it."""

    name = "majority"
    params = MajorityParams
    fitted = ClassShares

    def fit(self, train: Sample, params: MajorityParams, seed: int, threads: Threads) -> Fitted:
        return ClassShares(train.class_counts / len(train.rows))
