"""Why a model gave one row its answer. Each is exact, and is of the answer before calibration."""

from typing import Annotated, Literal

from pydantic import Field

from foldwise.contract.base import Label, Response
from foldwise.contract.structure.parts import Condition, Verdict
from foldwise.contract.structure.trees import Rule

Scale = Literal["probability", "score"]


class TreePath(Verdict):
    """The tests that the row passed, from the root, and the leaf that it reached."""

    kind: Literal["path"] = "path"
    conditions: list[Condition]


class FiredRule(Rule):
    """A rule whose conditions the row passed."""

    index: int = Field(description="Its place in the model's `structure`.")


class FiredRules(Response):
    """The rule that decided, or in an unordered set, those that voted."""

    kind: Literal["rules"] = "rules"
    rules: list[FiredRule]


class Neighbour(Response):
    """A training row that voted."""

    row: int = Field(description="Counts the training dataset's rows from 0.")
    label: Label
    distance: float
    weight: float = Field(description="Its share of the vote.")


class Neighbours(Response):
    """The nearest training rows, nearest first."""

    kind: Literal["neighbours"] = "neighbours"
    neighbours: list[Neighbour]


class Contribution(Response):
    """What one column added to each class."""

    column: str
    values: list[float | None] = Field(
        description="In the order of `classes`. Null rules the class out."
    )


class Contributions(Response):
    """For each class, `base` and the columns' values add up to the answer."""

    kind: Literal["contributions"] = "contributions"
    scale: Scale = Field(
        description="The sums are the probabilities, or scores whose softmax is the probabilities."
    )
    base: list[float | None]
    columns: list[Contribution] = Field(description="The most telling first.")


Explanation = TreePath | FiredRules | Neighbours | Contributions
AnyExplanation = Annotated[Explanation, Field(discriminator="kind")]
