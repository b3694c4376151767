"""The alias routes."""

from fastapi import APIRouter, Request
from fastapi.concurrency import run_in_threadpool

from foldwise.api.bodies import parse_json, receive_json
from foldwise.api.openapi import ALIAS_BODY, ROLLBACK_BODY
from foldwise.api.parameters import AliasName, PageQuery, TheService
from foldwise.api.problems import problems
from foldwise.contract.aliases import Alias, AliasChange, AliasTarget, Rollback
from foldwise.contract.base import Page
from foldwise.contract.validation import validated
from foldwise.errors import Conflict, NotFound, TooLarge
from foldwise.operations import aliases

router = APIRouter(prefix="/aliases", tags=["aliases"])

_MOVE_PROBLEMS = problems(NotFound, Conflict, TooLarge)


@router.get("")
def list_aliases(paging: PageQuery, service: TheService) -> Page[Alias]:
    """List aliases, newest first."""
    return aliases.list_all(service, paging)


@router.put("/{name}", responses=_MOVE_PROBLEMS, openapi_extra=ALIAS_BODY)
async def set_alias(name: AliasName, request: Request, service: TheService) -> Alias:
    """Point an alias at a model. Callers of the alias switch without a failed request."""
    text = await receive_json(request, service.settings)
    return await run_in_threadpool(
        lambda: aliases.point(service, name, validated(AliasTarget, parse_json(text)))
    )


@router.get("/{name}", responses=problems(NotFound))
def get_alias(name: AliasName, service: TheService) -> Alias:
    """The model that an alias points at."""
    return aliases.get(service, name)


@router.get("/{name}/history", responses=problems(NotFound))
def get_alias_history(name: AliasName, paging: PageQuery, service: TheService) -> Page[AliasChange]:
    """An alias's releases and rollbacks, newest first."""
    return aliases.history(service, name, paging)


@router.post("/{name}/rollback", responses=_MOVE_PROBLEMS, openapi_extra=ROLLBACK_BODY)
async def roll_back_alias(name: AliasName, request: Request, service: TheService) -> Alias:
    """Undo the newest release. Another call undoes the one before it."""
    text = await receive_json(request, service.settings) or b"{}"
    return await run_in_threadpool(
        lambda: aliases.roll_back(service, name, validated(Rollback, parse_json(text)))
    )


@router.delete("/{name}", status_code=204, responses=problems(NotFound))
def delete_alias(name: AliasName, service: TheService) -> None:
    """Delete an alias and its history. Its model stays."""
    aliases.remove(service, name)
