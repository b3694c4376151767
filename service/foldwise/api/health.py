"""The health routes, which need no key."""

from fastapi import APIRouter

from foldwise.api.parameters import TheService
from foldwise.api.problems import problems
from foldwise.contract.base import Health
from foldwise.errors import Unavailable

router = APIRouter(prefix="/health", tags=["health"])


@router.get("/live")
async def get_liveness() -> Health:
    """Whether the process answers."""
    return Health()


@router.get("/ready", responses=problems(Unavailable))
def get_readiness(service: TheService) -> Health:
    """Whether the process can reach its database."""
    service.check_database()
    return Health()
