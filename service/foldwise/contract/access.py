"""Workspaces and roles."""

from typing import Literal, get_args

from pydantic import Field

from foldwise.contract.base import Response

Role = Literal["predict", "read", "write"]
ROLES: tuple[Role, ...] = get_args(Role)
"""Each may do all that those before it may."""

DEFAULT_WORKSPACE = "default"


class Me(Response):
    """Who the caller is taken for."""

    workspace: str
    role: Role
    key_required: bool = Field(description="False while the service has no keys.")
