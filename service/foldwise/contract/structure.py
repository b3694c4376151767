"""What is inside a model, in the user's column names, categories and units."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import Field

from foldwise.contract.base import Label, Request, Response


class StructureOptions(Request):
    """How to show a model."""

    format: Literal["json", "text", "dot"] = Field(
        default="json", description="`dot` is Graphviz, for a tree."
    )
    tree: int | None = Field(
        default=None, ge=0, lt=2**31, description="Show this tree of a forest, from 0."
    )


class Feature(Response):
    """A column, or a part of a datetime column."""

    column: str
    part: Literal["month", "weekday", "hour"] | None = Field(
        default=None, description="In UTC. January and Monday are 1."
    )


class Term(Feature):
    """One summand of an oblique test. A time counts in seconds since 1970."""

    weight: float


class Condition(Response):
    """A test that a row passes or fails."""

    column: str | None = Field(description="Null where the test is on the sum of `terms`.")
    part: Literal["month", "weekday", "hour"] | None = None
    terms: list[Term] = Field(default=[], description="Their sum is missing if any of them is.")
    operator: Literal["<=", ">", "in", "not_in", "is_missing", "is_present"]
    value: float | datetime | None = Field(default=None, description="For `<=` and `>`.")
    values: list[Label] = Field(default=[], description="For `in` and `not_in`.")
    if_missing: bool = Field(description="Whether a missing value passes.")
    text: str


class Verdict(Response):
    """What the training rows say at a node or under a rule."""

    label: Label
    support: int = Field(description="The training rows covered.")
    confidence: float | None = Field(description="The share of them that have `label`.")
    counts: list[int] = Field(description="Those rows by class, in the order of `classes`.")


class Importance(Response):
    """A column's share of the fall in Gini impurity over all splits."""

    column: str
    importance: float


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


AnyStructure = TreeStructure | ForestStructure | RulesStructure | BayesStructure
Structure = Annotated[AnyStructure, Field(discriminator="kind")]
