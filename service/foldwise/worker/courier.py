"""Sending the outbox's webhooks, several at once, so that a slow receiver holds up no other."""

import asyncio
import functools
import logging
import ssl
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

import httpx
from pydantic_core import to_json

from foldwise.errors import InvalidInput, NotFound, Unavailable
from foldwise.operations import jobs
from foldwise.operations.destinations import read_url, resolve
from foldwise.operations.service import Service
from foldwise.operations.webhooks import signed_headers
from foldwise.store import outbox
from foldwise.store.records import Record
from foldwise.store.signals import DUE

log = logging.getLogger(__name__)

AT_ONCE = 32
POLL_SECONDS = 1.0
TIMEOUT_SECONDS = 15
RETRY_SECONDS = (1, 5, 15, 60, 300, 1800, 2 * 3600, 5 * 3600, 10 * 3600, 24 * 3600)
GONE = "The receiver answered 410."


@contextmanager
def deliver_webhooks(service: Service) -> Iterator[None]:
    """In the background during the block. An attempt that is cut short is made again."""
    stopping = threading.Event()
    with asyncio.Runner(loop_factory=asyncio.new_event_loop) as runner:
        loop, wake = runner.get_loop(), asyncio.Event()
        rounds = _make_rounds(service, wake, stopping)
        thread = threading.Thread(target=loop.run_until_complete, args=[rounds], name="courier")
        with service.database.signals.subscribe(DUE, lambda: loop.call_soon_threadsafe(wake.set)):
            thread.start()
            try:
                yield
            finally:
                stopping.set()
                loop.call_soon_threadsafe(wake.set)
                thread.join()


async def _make_rounds(service: Service, wake: asyncio.Event, stopping: threading.Event) -> None:
    under_way: set[asyncio.Task[None]] = set()
    while not stopping.is_set():
        wake.clear()
        under_way = {task for task in under_way if not task.done()}
        with _surviving():
            for claimed in _claim(service, AT_ONCE - len(under_way)):
                task = asyncio.create_task(_attempt(service, claimed))
                task.add_done_callback(lambda _: wake.set())
                under_way.add(task)
        with suppress(TimeoutError):
            await asyncio.wait_for(wake.wait(), POLL_SECONDS)


def _claim(service: Service, most: int) -> Sequence[Record]:
    with service.database.read() as connection:
        if not (most and outbox.any_due(connection)):
            return ()
    with service.database.write() as connection:
        return outbox.claim(connection, most, TIMEOUT_SECONDS + service.settings.lease_seconds)


async def _attempt(service: Service, claimed: Record) -> None:
    with _surviving(), suppress(NotFound):  # A deleted job takes its webhook with it.
        job = jobs.get(jobs.as_owner(service, claimed.job_id), claimed.job_id)
        assert job.request.webhook is not None
        body = to_json({"type": f"job.{job.status}", "timestamp": job.finished_at, "data": job})
        headers = signed_headers(f"msg_{job.id}", claimed.secret, body)
        error = await _try(service, job.request.webhook.url, headers, body)
        waits = () if error == GONE else RETRY_SECONDS[claimed.attempts - 1 :]
        with service.database.write() as connection:
            outbox.settle(connection, claimed, error, waits[0] if waits else None)
        if error:
            log.warning(
                "Attempt %d at the webhook of %s failed: %s", claimed.attempts, job.id, error
            )


async def _try(service: Service, address: str, headers: dict[str, str], body: bytes) -> str | None:
    """What went wrong, in words that hold nothing which the receiver wrote."""
    try:
        async with asyncio.timeout(TIMEOUT_SECONDS):
            url = read_url(address)
            found = await asyncio.to_thread(resolve, url, service.settings.webhook_allow_hosts)
            status = await _post(url, found, headers, body)
    except InvalidInput as refusal:
        return refusal.detail
    except TimeoutError:
        return f"There was no answer in {TIMEOUT_SECONDS} seconds."
    except (OSError, httpx.HTTPError) as error:
        return f"The receiver could not be reached ({type(error).__name__})."
    return None if 200 <= status < 300 else f"The receiver answered {status}."


async def _post(url: httpx.URL, addresses: list[str], headers: dict[str, str], body: bytes) -> int:
    """To the first address that takes a connection. No proxy, no redirect, and no body is read."""
    timeout = httpx.Timeout(None, connect=TIMEOUT_SECONDS / len(addresses))
    async with httpx.AsyncClient(
        verify=_certificates(), trust_env=False, timeout=timeout
    ) as client:
        try:
            async with client.stream(
                "POST",
                url.copy_with(host=addresses[0]),
                headers=headers | {"host": url.netloc.decode()},
                content=body,
                extensions={"sni_hostname": url.raw_host.decode()},
            ) as response:
                return response.status_code
        except httpx.ConnectError, httpx.ConnectTimeout:
            if len(addresses) == 1:
                raise
    return await _post(url, addresses[1:], headers, body)


@functools.cache
def _certificates() -> ssl.SSLContext:
    return httpx.create_ssl_context()


@contextmanager
def _surviving() -> Iterator[None]:
    try:
        yield
    except Unavailable:
        pass  # The job slots say so, and what was claimed falls due again.
    except Exception:
        log.exception("Sending webhooks met a fault, and goes on")
