"""Logistic regression."""

from typing import Literal

from pydantic import Field

from foldwise.contract.base import Label, Response
from foldwise.contract.structure.parts import Feature


class Coefficient(Feature):
    """What a number, one category or a missing cell adds to each class's score."""

    of: Literal["number", "category", "missing"]
    category: Label | None = None
    values: list[float | None] = Field(
        description="For each class. A number's is per unit of the column, and a time's per second."
    )
    standardised: list[float] = Field(description="A number's is per standard deviation.")
    mean: float | None = Field(default=None, description="What stands in for a missing number.")


class LinearStructure(Response):
    """The probabilities are the softmax of the classes' scores.

    Of two classes only the positive one has a score, which is then its log-odds.
    """

    kind: Literal["linear"] = "linear"
    classes: list[Label]
    intercepts: list[float | None] = Field(description="Null rules the class out.")
    standardised_intercepts: list[float | None] = Field(
        description="The scores with every number at its mean."
    )
    coefficients: list[Coefficient] = Field(
        description="In the order of the columns. Those that are 0 for every class are left out."
    )
