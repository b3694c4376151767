"""Sending one request, and sending it again where that is safe."""

import os
import random
import re
import ssl
from collections.abc import Iterator, Mapping
from email.utils import parsedate_to_datetime
from itertools import count
from time import sleep, time
from typing import Any, BinaryIO, Literal

import httpx

from foldwise.client.failures import Unreachable, refusal
from foldwise.errors import InvalidInput, quoted

DEFAULT_URL = "http://127.0.0.1:8000"
JSON = "application/json"
FILE = "application/octet-stream"

type Repeat = Literal["safe", "keyed", "unsafe"]
"""Whether a request may arrive twice: as it is, under an idempotency key, or not at all."""

_UNSENT = (httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout)
_RETRIES_BEFORE_CONTACT = 2
"""A service that has never answered is more likely absent than restarting."""
_LONGEST_PAUSE = 120
_CHUNK_BYTES = 2**20
_LOOPBACK = re.compile(r"localhost|127(\.\d+){3}|::1")


class Connection:
    def __init__(
        self,
        url: str | None,
        api_key: str | None,
        timeout: float | None,
        retries: int,
        transport: httpx.BaseTransport | None,
    ) -> None:
        base = _base(url or os.environ.get("FOLDWISE_URL") or DEFAULT_URL)
        key = (os.environ.get("FOLDWISE_API_KEY", "") if api_key is None else api_key).strip()
        if not key.isprintable():
            raise InvalidInput("invalid_key", "The API key has a line end or the like inside it.")
        self.url = str(base.copy_with(userinfo=b"")).rstrip("/")
        self.retries = retries
        self._has_answered = False
        self._http = httpx.Client(
            base_url=base,
            headers={b"Authorization": f"Bearer {key}".encode()} if key else None,
            timeout=httpx.Timeout(timeout, connect=10),
            # Loading certificates takes longer than most calls, and plain HTTP needs none.
            verify=base.scheme == "https" or ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT),
            trust_env=base.scheme == "https" or not _LOOPBACK.fullmatch(base.host),
            transport=transport,
        )

    def close(self) -> None:
        self._http.close()

    def send(
        self,
        method: str,
        path: str,
        query: Mapping[str, Any] | None = None,
        body: bytes | BinaryIO | None = None,
        media_type: str = JSON,
        repeat: Repeat = "safe",
        stream_timeout: float | None = None,
    ) -> httpx.Response:
        """A successful answer. With `stream_timeout` its body is left for the caller to read."""
        headers = {} if body is None else {"Content-Type": media_type}
        if repeat == "keyed":
            headers["Idempotency-Key"] = os.urandom(16).hex()
        if not isinstance(body, bytes | None):
            headers["Content-Length"] = str(body.seek(0, os.SEEK_END))
        params = {name: value for name, value in (query or {}).items() if value is not None}
        for attempt in count():
            request = self._http.build_request(
                method,
                path,
                params=params or None,
                content=body if isinstance(body, bytes | None) else _chunks(body),
                headers=headers,
                timeout=stream_timeout or httpx.USE_CLIENT_DEFAULT,
            )
            try:
                response = self._http.send(request, stream=stream_timeout is not None)
                self._has_answered = True
                if response.is_success:
                    return response
                response.read()
            except httpx.RequestError as error:
                if not self._may_retry(error, attempt, repeat):
                    raise self.unreachable(error, repeat) from error
                sleep(backoff(attempt))
                continue
            pause = _pause_after(response, attempt, repeat)
            if pause is None or attempt >= self.retries:
                break
            sleep(pause)
        raise refusal(response, self.url)

    def unreachable(self, error: Exception, repeat: Repeat = "safe") -> Unreachable:
        cause = str(error).rstrip(".") or type(error).__name__
        if isinstance(error, _UNSENT):
            return Unreachable(
                "no_service",
                f"No service answers at {self.url} ({cause}). Start one with `foldwise serve`, "
                "or set FOLDWISE_URL to where it runs.",
            )
        doubt = "" if repeat == "safe" else " The request may or may not have been carried out."
        if isinstance(error, httpx.TimeoutException):
            return Unreachable("timed_out", f"{self.url} did not answer in time.{doubt}")
        return Unreachable(
            "connection_lost", f"The connection to {self.url} was lost ({cause}).{doubt}"
        )

    def _may_retry(self, error: httpx.RequestError, attempt: int, repeat: Repeat) -> bool:
        if attempt >= self.retries:
            return False
        if isinstance(error, _UNSENT):
            return self._has_answered or attempt < _RETRIES_BEFORE_CONTACT
        # A repeat would multiply the caller's timeout, and the work of a service that is slow.
        return repeat != "unsafe" and not isinstance(error, httpx.TimeoutException)


def backoff(attempt: int) -> float:
    """Seconds. They vary, so that the clients of a restarted service do not return at once."""
    return float(min(0.1 * 2 ** min(attempt, 10), 10) * random.SystemRandom().uniform(0.75, 1.25))


def _pause_after(response: httpx.Response, attempt: int, repeat: Repeat) -> float | None:
    """Seconds until a refused request is sent again, or None if it is not."""
    status, asked = response.status_code, _retry_after(response.headers.get("retry-after", ""))
    is_passing = status in (502, 503, 504) or (status == 409 and asked is not None)
    # Only a 429 shows that nothing was done: a 503 may follow a commit that got through.
    if status != 429 and (repeat == "unsafe" or not is_passing):
        return None
    if asked is None:
        return backoff(attempt)
    return asked if asked <= _LONGEST_PAUSE else None


def _retry_after(text: str) -> float | None:
    try:
        if text.isdecimal():
            return float(text)
        return max(parsedate_to_datetime(text).timestamp() - time(), 0)
    except ValueError:
        return None


def _chunks(file: BinaryIO) -> Iterator[bytes]:
    file.seek(0)
    while chunk := file.read(_CHUNK_BYTES):
        yield chunk


def _base(url: str) -> httpx.URL:
    url = url.strip().rstrip("/").removesuffix("/v1")
    try:
        base = httpx.URL(url if "://" in url else f"http://{url}")
        if base.scheme in ("http", "https") and base.host and 0 <= (base.port or 0) < 2**16:
            return base
    except httpx.InvalidURL:
        pass
    shown = quoted(url.rpartition("@")[2])
    raise InvalidInput("invalid_url", f"{shown} is not a URL such as {DEFAULT_URL}.")
