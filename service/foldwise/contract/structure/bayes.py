"""Naive Bayes."""

from datetime import datetime
from typing import Literal

from pydantic import Field

from foldwise.contract.base import Label, Response
from foldwise.contract.structure.parts import Condition, Feature


class Likelihood(Response):
    """One category, or one range of a number."""

    conditions: list[Condition]
    likelihoods: list[float] = Field(description="Its probability within each class.")


class BayesFeature(Feature):
    """What naive Bayes knows of a feature: a table, or a Gaussian for each class."""

    table: list[Likelihood] | None = None
    mean: list[float] | list[datetime] | None = None
    std: list[float] | None = Field(default=None, description="Of a time, in days.")


class BayesStructure(Response):
    """Naive Bayes. `majority` is the case with no features."""

    kind: Literal["naive_bayes", "majority"]
    classes: list[Label]
    priors: list[float]
    features: list[BayesFeature]
