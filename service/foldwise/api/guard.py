"""Who may call. This runs before routing, so no body is read for a caller who may not."""

import hmac
import ipaddress
import re
from functools import lru_cache

from pydantic import SecretStr
from starlette.types import ASGIApp, Receive, Scope, Send

from foldwise.api.problems import refuse
from foldwise.errors import FoldwiseError, Forbidden, Unauthorized, quoted

Headers = dict[bytes, bytes]

_PUBLIC = re.compile(
    r"/|(/v2)?/health/(live|ready)|/docs|/openapi\.json|/static-offline-docs/[\w.-]+"
    r"|/console/([\w-]+/)?[\w-]+\.\w+"
)
_HOST_AND_PORT = re.compile(r"(?:\[([0-9a-fA-F:]+)\]|([\w.-]+))(?::\d+)?")
_SAFE_METHODS = ("GET", "HEAD", "OPTIONS")


@lru_cache(maxsize=64)
def is_loopback(host: str) -> bool:
    """Whether a name or an address can only mean this machine."""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


class Guard:
    """With a key, requires it. Without, admits this machine's programs but not its web pages."""

    def __init__(self, app: ASGIApp, api_key: SecretStr | None) -> None:
        self._app = app
        self._key = api_key and api_key.get_secret_value().encode()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        app = self._app
        if scope["type"] == "http":
            headers = dict(scope["headers"])
            if self._key:
                error = _check_key(self._key, scope["path"], headers)
            else:
                error = _check_local(scope["method"], headers)
            app = app if error is None else refuse(error)
        await app(scope, receive, send)


def _check_key(key: bytes, path: str, headers: Headers) -> FoldwiseError | None:
    scheme, _, offered = headers.get(b"authorization", b"").partition(b" ")
    # The comparison's time depends on the length of its second argument alone.
    is_right = scheme.lower() == b"bearer" and hmac.compare_digest(key, offered.strip())
    if is_right or _PUBLIC.fullmatch(path):
        return None
    return Unauthorized(
        "invalid_key" if scheme else "missing_key",
        "Send this service's API key in the header `Authorization: Bearer KEY`.",
    )


def _check_local(method: str, headers: Headers) -> FoldwiseError | None:
    # A page can point a name of its own at 127.0.0.1, which shows in Host, or send a form
    # here, which shows in Origin.
    host = headers.get(b"host", b"").decode("latin-1")
    parts = _HOST_AND_PORT.fullmatch(host)
    if not parts or not is_loopback(parts[1] or parts[2]):
        return Forbidden(
            "foreign_host",
            f"Without an API key this service answers only as localhost, not as {quoted(host)}. "
            "Set FOLDWISE_API_KEY to reach it by another name.",
        )
    if method in _SAFE_METHODS or b"origin" not in headers:
        return None
    origin = headers[b"origin"].decode("latin-1")
    if origin.partition("://")[2] == host:
        return None
    return Forbidden(
        "foreign_origin",
        f"Without an API key this service takes no change from a page at {quoted(origin)}. Set "
        "FOLDWISE_API_KEY, and send it.",
    )
