"""Gaussian mixtures."""

from typing import Literal

from pydantic import Field

from foldwise.contract.base import Label, Response
from foldwise.contract.structure.bayes import BayesFeature


class Component(Response):
    """One cluster of a class's rows."""

    label: Label
    weight: float = Field(description="Its share of its class.")


class MixtureStructure(Response):
    """The components of all classes, and what each knows of each feature."""

    kind: Literal["gmm"] = "gmm"
    classes: list[Label]
    priors: list[float]
    covariance: Literal["full", "diagonal", "spherical"]
    components: list[Component]
    features: list[BayesFeature] = Field(
        description="Their lists follow `components`. A table has the 100 commonest values at most."
    )
