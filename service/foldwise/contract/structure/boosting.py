"""Gradient boosting."""

from typing import Literal

from pydantic import Field

from foldwise.contract.base import Label, Response
from foldwise.contract.structure.parts import Importance


class BoostingStructure(Response):
    """Boosted trees in outline."""

    kind: Literal["boosting"] = "boosting"
    classes: list[Label]
    n_rounds: int = Field(description="Fewer than were asked for, if nothing was left to split.")
    n_trees: int = Field(description="One a round for two classes; else one a class and round.")
    n_leaves: int
    importances: list[Importance] = Field(description="Largest first.")
