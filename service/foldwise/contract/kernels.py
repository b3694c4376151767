"""The params that every kernel method takes."""

from collections.abc import Sequence
from typing import Literal, Self

from pydantic import Field, model_validator
from pydantic_core import PydanticCustomError

from foldwise.contract.base import Request
from foldwise.errors import InvalidInput

KernelName = Literal[
    "linear", "polynomial", "rbf", "sigmoid", "exponential", "laplacian", "rational_quadratic"
]
_WIDTHS = ("gamma", "sigma", "gamma_factor")
_USED: dict[KernelName, tuple[str, ...]] = {
    "linear": ("coef0",),
    "polynomial": ("gamma", "gamma_factor", "degree", "coef0"),
    "rbf": _WIDTHS,
    "sigmoid": ("gamma", "gamma_factor", "coef0"),
    "exponential": _WIDTHS,
    "laplacian": _WIDTHS,
    "rational_quadratic": ("coef0",),
}
KERNEL_CONSTANTS = (*_WIDTHS, "degree", "coef0")


class KernelParams(Request):
    """A measure of how alike two rows are. Below, d is the Euclidean distance from x to y."""

    kernel: KernelName = Field(
        default="rbf",
        description="linear: x·y + coef0. polynomial: (gamma x·y + coef0)^degree. rbf: "
        "exp(-gamma d²). sigmoid: tanh(gamma x·y + coef0). exponential and laplacian: "
        "exp(-gamma d). rational_quadratic: 1 - d² / (d² + coef0).",
    )
    gamma: float | None = Field(
        default=None,
        ge=1e-200,
        le=1e30,
        description="Larger makes the kernel more local. Default: chosen from the training rows.",
    )
    sigma: float | None = Field(
        default=None,
        ge=1e-15,
        le=1e100,
        description="A width, in place of gamma, which is then 1 / 2 sigma² for rbf and "
        "exponential, and 1 / sigma for laplacian.",
    )
    gamma_factor: float = Field(
        default=1.0,
        ge=1e-9,
        le=1e9,
        description="Multiplies the default gamma, so that one grid suits any table.",
    )
    degree: int = Field(default=3, ge=1, le=20, description="Of the polynomial kernel.")
    coef0: float | None = Field(
        default=None,
        ge=-1e30,
        le=1e30,
        description="Default: 1 for polynomial and rational_quadratic, 0 for linear and sigmoid.",
    )
    scale: bool = Field(
        default=True, description="Give each numeric feature mean 0 and standard deviation 1."
    )

    @model_validator(mode="after")
    def _check_constants(self) -> Self:
        if self.gamma is not None and self.sigma is not None:
            raise PydanticCustomError(
                "gamma_and_sigma", "`gamma` and `sigma` set the same thing. Give one of them."
            )
        if self.kernel == "rational_quadratic" and self.coef0 is not None and self.coef0 <= 0:
            raise PydanticCustomError(
                "coef0_not_positive", "The rational_quadratic kernel needs a `coef0` above 0."
            )
        return self

    def idle(self) -> set[str]:
        """The params that this kernel ignores."""
        is_given = self.gamma is not None or self.sigma is not None
        return set(KERNEL_CONSTANTS) - set(_USED[self.kernel]) | (
            {"gamma_factor"} if is_given else set()
        )


def refuse_idle_constants(grid: Sequence[KernelParams]) -> None:
    """Refuse a param that is set and that no candidate's kernel would use."""
    for name in KERNEL_CONSTANTS:
        default = KernelParams.model_fields[name].default
        is_set = any(getattr(params, name) != default for params in grid)
        if is_set and all(name in params.idle() for params in grid):
            users = ", ".join(kernel for kernel, used in _USED.items() if name in used)
            also = ", and neither `gamma` nor `sigma` is given" if name == "gamma_factor" else ""
            raise InvalidInput(
                "param_has_no_effect",
                f"`{name}` has no effect unless `kernel` is one of {users}{also}. Change that, or "
                f"leave `{name}` out.",
            )
