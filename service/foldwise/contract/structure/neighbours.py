"""Nearest neighbours."""

from typing import Literal

from pydantic import Field

from foldwise.contract.base import Label, Response
from foldwise.contract.structure.parts import Feature


class Axis(Feature):
    """How a feature counts in a distance."""

    unit: float | None = Field(
        description="The difference that counts as 1; of a time, in seconds. Null for categories."
    )
    n_categories: int | None = Field(description="Each is a dimension of 0 or 1.")
    has_gaps: bool = Field(description="Whether being missing is such a dimension too.")


class NeighboursStructure(Response):
    """The rows that vote, and how their distances are measured."""

    kind: Literal["knn"] = "knn"
    classes: list[Label]
    k: int = Field(description="At most the training rows.")
    weights: Literal["uniform", "distance"]
    distance: Literal["euclidean", "manhattan"]
    counts: list[int] = Field(description="The training rows of each class.")
    class_weights: list[float] = Field(description="What a vote for each class is multiplied by.")
    features: list[Axis] = Field(description="Those that vary among the training rows.")
