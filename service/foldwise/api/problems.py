"""Every error as RFC 9457 problem+json, but for those under /v2."""

import logging
from collections.abc import Mapping
from http import HTTPMethod, HTTPStatus
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.routing import Match
from starlette.types import Receive, Scope, Send

from foldwise import errors
from foldwise.contract.base import Problem
from foldwise.contract.inference import InferenceError
from foldwise.contract.validation import refusal

log = logging.getLogger(__name__)

MEDIA_TYPE = "application/problem+json"

_STATUS: dict[type[errors.FoldwiseError], int] = {
    errors.Malformed: 400,
    errors.Unauthorized: 401,
    errors.Forbidden: 403,
    errors.NotFound: 404,
    errors.Conflict: 409,
    errors.TooLarge: 413,
    errors.InvalidInput: 422,
    errors.Busy: 429,
    errors.Unavailable: 503,
}
_HEADERS = {
    401: {"WWW-Authenticate": "Bearer"},
    429: {"Retry-After": "10"},
    503: {"Retry-After": "5"},
}


def problems(*kinds: type[errors.FoldwiseError]) -> dict[int | str, dict[str, Any]]:
    """The OpenAPI entries for the errors that a route can give."""
    content = {MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}}
    return {_STATUS[kind]: {"description": kind.__doc__, "content": content} for kind in kinds}


def refuse(error: errors.FoldwiseError) -> Response:
    if isinstance(error, errors.Unavailable):
        log.warning("Answering 503: %s", getattr(error.__cause__, "orig", error.__cause__ or error))
    status = next(_STATUS[kind] for kind in type(error).__mro__ if kind in _STATUS)
    return _Refusal(status, error.code, error.detail, _HEADERS.get(status))


def apologise() -> Response:
    detail = "The request met a fault in Foldwise. Its log has the details; please report it."
    return _Refusal(500, "internal_error", detail)


def answer_errors_with_problems(app: FastAPI) -> None:
    @app.exception_handler(errors.FoldwiseError)
    async def refused(_request: Request, error: errors.FoldwiseError) -> Response:
        return refuse(error)

    @app.exception_handler(RequestValidationError)
    async def invalid(_request: Request, error: RequestValidationError) -> Response:
        return refuse(refusal([{**fault, "loc": fault["loc"][1:]} for fault in error.errors()]))

    @app.exception_handler(HTTPException)
    async def unrouted(request: Request, error: HTTPException) -> Response:
        code = HTTPStatus(error.status_code).name.lower()
        route = errors.quoted(f"{request.method} {request.scope['path']}")
        headers = {"Allow": _allowed_methods(request)} if error.headers else None
        return _Refusal(error.status_code, code, f"{route} is not a route. See /docs.", headers)

    @app.exception_handler(ClientDisconnect)
    async def abandoned(_request: Request, _error: ClientDisconnect) -> Response:
        return _Refusal(400, "incomplete_body", "The connection closed before the body ended.")

    @app.exception_handler(Exception)
    async def crashed(_request: Request, _error: Exception) -> Response:
        return apologise()


def _allowed_methods(request: Request) -> str:
    """The router names only those of the first route that has the path."""

    def is_allowed(method: str) -> bool:
        scope = {**request.scope, "method": method}
        return any(route.matches(scope)[0] is Match.FULL for route in request.app.routes)

    return ", ".join(filter(is_allowed, HTTPMethod))


class _Refusal(Response):
    """A problem, which under /v2 is sent in that protocol's form."""

    media_type = MEDIA_TYPE

    def __init__(
        self, status: int, code: str, detail: str, headers: Mapping[str, str] | None = None
    ) -> None:
        problem = Problem(title=HTTPStatus(status).phrase, status=status, code=code, detail=detail)
        super().__init__(problem.model_dump_json(), status, headers)
        self._detail, self._own_headers = detail, headers

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if not f"{scope['path']}/".startswith("/v2/"):
            return await super().__call__(scope, receive, send)
        status = 400 if self.status_code == 422 else self.status_code
        body = InferenceError(error=self._detail).model_dump_json()
        response = Response(body, status, self._own_headers, "application/json")
        return await response(scope, receive, send)
