"""The route that tells callers who they are taken for."""

from fastapi import APIRouter

from foldwise.api.parameters import TheCaller, TheService
from foldwise.contract.access import Me

router = APIRouter(tags=["access"])


@router.get("/me")
async def get_me(caller: TheCaller, service: TheService) -> Me:
    """The workspace and the role of the key that is sent."""
    return Me(workspace=caller.workspace, role=caller.role, key_required=service.keys.is_required)
