"""Trees, forests and rules."""

from typing import Literal

from pydantic import Field

from foldwise.contract.base import Label, Response
from foldwise.contract.structure.parts import Condition, Importance, Verdict


class TreeNode(Verdict):
    """A node. Of its children, a row passes the condition of exactly one."""

    id: int = Field(description="Its place in `nodes`.")
    depth: int
    condition: Condition | None = Field(description="What leads here. Null at the root.")
    children: list[int] = Field(description="Empty at a leaf, whose `label` is the prediction.")


class TreeStructure(Response):
    """A decision tree."""

    kind: Literal["tree"] = "tree"
    classes: list[Label]
    n_leaves: int
    depth: int
    nodes: list[TreeNode] = Field(description="Depth first, from the root.")
    importances: list[Importance] = Field(description="Largest first.")


class ForestStructure(Response):
    """A forest in outline. The `tree` option shows one of its trees."""

    kind: Literal["forest"] = "forest"
    classes: list[Label]
    n_trees: int
    n_leaves: int
    importances: list[Importance] = Field(description="Largest first.")


class Rule(Verdict):
    """A class for the rows that pass all of some conditions."""

    conditions: list[Condition] = Field(description="Empty for the catch-all.")
    probabilities: list[float] = Field(description="In the order of `classes`.")
    text: str


class RulesStructure(Response):
    """A rule list or a rule set."""

    kind: Literal["rules"] = "rules"
    classes: list[Label]
    ordered: bool = Field(
        description="Whether the first rule that fires decides. If not, those that fire vote."
    )
    rules: list[Rule] = Field(description="The last is the catch-all.")
