"""How much each of a dataset's columns says about a target on its own."""

from typing import Literal

from pydantic import Field

from foldwise.contract.base import Paging, Response
from foldwise.contract.procedure import Bins, Criterion


class FeatureScoreOptions(Paging):
    """What to score the columns against, and how."""

    target: str = Field(json_schema_extra={"example": "species"})
    criterion: Criterion = Field(
        default="gini", description="Lower is better for `gini` and `entropy`, higher for `fisher`."
    )
    bins: Bins = 10
    split: Literal["bins", "best"] = Field(
        default="bins", description="`best` cuts a numeric column at its best single threshold."
    )


class FeatureScore(Response):
    """One column, over all labelled rows."""

    column: str
    score: float | None = Field(
        description="Null for an infinite Fisher score: the column is constant within each class."
    )
