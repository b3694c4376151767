"""Support vector machines."""

from datetime import datetime
from typing import Literal

from pydantic import Field

from foldwise.contract.base import Label, Response
from foldwise.contract.kernels import KernelName
from foldwise.contract.structure.parts import Feature


class Machine(Response):
    """One two-class SVM. Its decision value is above 0 on the side of `label`."""

    label: Label
    against: Label | None = Field(description="Null stands for all other classes.")
    intercept: float
    margin: float | None = Field(
        description="1 / |w|: from the boundary to either edge, in the kernel's space."
    )
    dual_objective: float
    n_support: int
    converged: bool


class SupportVector(Response):
    """A training row that the decision values depend on."""

    row: int = Field(description="Counts the training dataset's rows from 0.")
    label: Label
    values: list[Label | float | datetime | None] = Field(description="In the order of `features`.")
    dual_coefficients: dict[int, float] = Field(
        description="Its alpha times its sign, by place in `machines`, where that is not 0."
    )


class Weight(Feature):
    """What a number, one category or a missing cell adds to each machine's decision value."""

    of: Literal["number", "category", "missing"]
    category: Label | None = None
    values: list[float | None] = Field(
        description="For each machine. A number's is per unit of the column, a time's per second."
    )
    mean: float | None = Field(default=None, description="What stands in for a missing number.")


class SvmStructure(Response):
    """A class's score is its machines' smallest decision value. Probabilities are their softmax.

    A decision value is the intercept plus the support vectors' kernel values, each times its dual
    coefficient. For the linear kernel it is the intercept plus the weighted columns.
    """

    kind: Literal["svm"] = "svm"
    classes: list[Label]
    kernel: KernelName
    gamma: float | None = Field(description="As used, also where it was chosen from the rows.")
    coef0: float | None
    degree: int | None
    n_machines: int
    machines: list[Machine] = Field(description="Of very many, the first.")
    n_support: int
    support_counts: list[int] = Field(description="In the order of `classes`.")
    features: list[Feature]
    support_vectors: list[SupportVector] = Field(
        description="In the dataset's order. Of very many, those with the largest coefficients."
    )
    weights: list[Weight] | None = Field(
        description="For the linear kernel. Of very many, the largest."
    )
