"""What is inside a model, in the user's column names, categories and units."""

from typing import Annotated, Literal

from pydantic import Field

from foldwise.contract.base import Request
from foldwise.contract.structure.bayes import BayesStructure
from foldwise.contract.structure.boosting import BoostingStructure
from foldwise.contract.structure.discriminant import DiscriminantStructure
from foldwise.contract.structure.linear import LinearStructure
from foldwise.contract.structure.mixture import MixtureStructure
from foldwise.contract.structure.neighbours import NeighboursStructure
from foldwise.contract.structure.svm import SvmStructure
from foldwise.contract.structure.trees import ForestStructure, RulesStructure, TreeStructure


class StructureOptions(Request):
    """How to show a model."""

    format: Literal["json", "text", "dot"] = Field(
        default="json", description="`dot` is Graphviz, for a tree."
    )
    tree: int | None = Field(
        default=None, ge=0, lt=2**31, description="Show this tree of a forest, from 0."
    )


AnyStructure = (
    TreeStructure  # A learner with a structure of its own adds a line.
    | ForestStructure
    | BoostingStructure
    | LinearStructure
    | RulesStructure
    | SvmStructure
    | DiscriminantStructure
    | BayesStructure
    | MixtureStructure
    | NeighboursStructure
)
Structure = Annotated[AnyStructure, Field(discriminator="kind")]
