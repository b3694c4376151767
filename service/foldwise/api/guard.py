"""Who may call. This runs before routing, so no body is read for a caller who may not."""

import ipaddress
import re
from functools import lru_cache

from starlette.types import ASGIApp, Receive, Scope, Send

from foldwise.api.problems import refuse
from foldwise.api.roles import METRICS, SAFE_METHODS, least_role
from foldwise.contract.access import DEFAULT_WORKSPACE
from foldwise.errors import FoldwiseError, Forbidden, Unauthorized, quoted
from foldwise.operations.caller import Caller
from foldwise.operations.keyring import Keyring

Headers = dict[bytes, bytes]

CALLER = "foldwise.caller"
"""The scope's key for the `Caller`. It is None on a route that needs no key."""

_HOST_AND_PORT = re.compile(r"(?:\[([0-9a-fA-F:]+)\]|([\w.-]+))(?::\d+)?")
_GET_A_KEY = "Make a key with `foldwise keys create`, or set FOLDWISE_API_KEY, and send it."


@lru_cache(maxsize=64)
def is_loopback(host: str) -> bool:
    """Whether a name or an address can only mean this machine."""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


class Guard:
    """With keys, requires one. Without, admits this machine's programs but not its web pages."""

    def __init__(self, app: ASGIApp, keys: Keyring) -> None:
        self._app = app
        self._keys = keys

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        app = self._app
        if scope["type"] == "http":
            try:
                scope[CALLER] = await self._admit(
                    scope["method"], scope["path"], dict(scope["headers"])
                )
            except FoldwiseError as error:
                app = refuse(error)
        await app(scope, receive, send)

    async def _admit(self, method: str, path: str, headers: Headers) -> Caller | None:
        caller = None
        if role := least_role(method, path):
            scheme, _, key = headers.get(b"authorization", b"").partition(b" ")
            key = key.strip() if scheme.lower() == b"bearer" else b""
            is_metrics = path.startswith(METRICS)
            caller = await self._keys.identify(key, role == "predict" or is_metrics)
            if caller is None:
                raise Unauthorized(
                    "invalid_key" if scheme else "missing_key",
                    "Send a valid API key in the header `Authorization: Bearer KEY`.",
                )
            caller.require(role)
            if is_metrics and caller.workspace != DEFAULT_WORKSPACE:
                raise Forbidden(
                    "operator_only",
                    "The metrics count every workspace's work, so they need a key of the "
                    f"workspace `{DEFAULT_WORKSPACE}`.",
                )
        if not self._keys.is_required:
            _check_local(method, headers)
        return caller


def _check_local(method: str, headers: Headers) -> None:
    # A page can point a name of its own at 127.0.0.1, which shows in Host, or send a form
    # here, which shows in Origin.
    host = headers.get(b"host", b"").decode("latin-1")
    parts = _HOST_AND_PORT.fullmatch(host)
    if not parts or not is_loopback(parts[1] or parts[2]):
        raise Forbidden(
            "foreign_host",
            f"Without an API key this service answers only as localhost, not as {quoted(host)}. "
            + _GET_A_KEY,
        )
    if method in SAFE_METHODS or b"origin" not in headers:
        return
    origin = headers[b"origin"].decode("latin-1")
    if origin.partition("://")[2] != host:
        raise Forbidden(
            "foreign_origin",
            f"Without an API key this service takes no change from a page at {quoted(origin)}. "
            + _GET_A_KEY,
        )
