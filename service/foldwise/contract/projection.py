"""Kernel PCA and the kernel discriminant, as ways to give each row a few coordinates."""

from typing import Annotated, Literal

from pydantic import Field

from foldwise.contract.kernels import KernelParams

MOST_COMPONENTS = 1000


class SpaceParams(KernelParams):
    """A kernel, and how closely the training rows' matrix of it is followed."""

    landmarks: int | None = Field(
        default=None,
        ge=2,
        le=20_000,
        description="With more training rows than this, so many are drawn for a Nyström "
        "approximation. Default: exact up to 5,000 rows, and 1,000 to 2,000 landmarks beyond.",
    )


class FisherParams(SpaceParams):
    """What the discriminant takes, as a learner and as a projection."""

    regularization: float = Field(
        default=0.3,
        ge=0,
        le=1e9,
        description="Added to the scatter within classes, in units of the rows' variance. Larger "
        "gives smoother boundaries.",
    )


class KernelPca(SpaceParams):
    """The directions in the kernel's feature space along which the rows vary most."""

    method: Literal["kernel_pca"]
    components: int | None = Field(
        default=None, ge=1, le=MOST_COMPONENTS, description="Default: 2."
    )


class DiscriminantProjection(FisherParams):
    """The directions in the kernel's feature space that best part the classes."""

    method: Literal["kernel_discriminant"]
    components: int | None = Field(
        default=None,
        ge=1,
        le=MOST_COMPONENTS,
        description="Default, and at most: one fewer than the classes.",
    )


Projection = Annotated[KernelPca | DiscriminantProjection, Field(discriminator="method")]


def component_names(count: int) -> list[str]:
    return [f"component_{place + 1}" for place in range(count)]
