"""The kernel discriminant."""

from typing import Literal

from pydantic import Field

from foldwise.contract.base import Label, Response
from foldwise.contract.kernels import KernelName
from foldwise.contract.structure.linear import LinearStructure


class Direction(Response):
    """Along it, the regularised variance within classes is 1."""

    ratio: float = Field(description="Fisher's criterion: the variance between the classes.")
    share: float = Field(description="Of all the directions' ratios.")
    centres: list[float | None] = Field(
        description="Each class's mean, in the order of `classes`. Null if it had no rows."
    )


class DiscriminantStructure(Response):
    """The directions in the kernel's feature space that part the classes."""

    kind: Literal["discriminant"] = "discriminant"
    classes: list[Label]
    kernel: KernelName
    gamma: float | None = Field(description="As used, also where it was chosen from the rows.")
    coef0: float | None
    degree: int | None
    n_anchors: int = Field(description="The training rows that a row is compared with.")
    approximate: bool = Field(description="Whether it rests on a Nyström approximation.")
    priors: list[float] = Field(description="The classes' shares, with their weights.")
    directions: list[Direction] = Field(description="The most telling first.")
    linear: LinearStructure | None = Field(description="For the linear kernel: the coefficients.")
