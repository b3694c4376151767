"""Running the API and the worker in this process."""

import gc
import ipaddress
import logging
import os
import signal
import socket
import sys
import threading
from collections.abc import Callable
from contextlib import nullcontext

import uvicorn
from pydantic import ValidationError

from foldwise.api.app import create_app
from foldwise.api.guard import is_loopback
from foldwise.contract.validation import refusal
from foldwise.errors import InvalidInput, Unavailable
from foldwise.operations.service import open_service
from foldwise.settings import Settings
from foldwise.worker.worker import run_worker

log = logging.getLogger("foldwise")


def read_settings() -> Settings:
    try:
        return Settings()
    except ValidationError as error:
        faults = [{**one, "loc": [f"FOLDWISE_{one['loc'][0]}".upper()]} for one in error.errors()]
        raise refusal(faults) from None


def listen(settings: Settings, host: str, port: int) -> socket.socket:
    """Take the address before anything else starts, so that a refusal changes nothing."""
    if not is_loopback(host) and settings.api_key is None:
        raise InvalidInput(
            "key_required",
            f"Listening on {host!r} would let other machines in. Set FOLDWISE_API_KEY to a long "
            "random value first.",
        )
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        reason = os.strerror(error.errno) if error.errno and error.errno > 0 else error
        raise Unavailable(
            "address_unavailable",
            f"Cannot listen on {host} port {port}: {reason}. Choose another with --host or --port.",
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def serve(
    settings: Settings,
    listener: socket.socket,
    with_worker: bool,
    beside: Callable[[str], None] | None = None,
) -> None:
    """Serve until interrupted. `beside` runs on a thread meanwhile, and is given the URL."""
    _prepare_process()
    with open_service(settings) as service, run_worker(service) if with_worker else nullcontext():
        app = create_app(service, is_stopping=lambda: server.should_exit)
        config = uvicorn.Config(
            app,
            log_level="warning",
            access_log=False,
            proxy_headers=False,  # The app reads them, where they matter.
            lifespan="off",
            ws="none",
            server_header=False,
            timeout_keep_alive=75,
            timeout_graceful_shutdown=8,
        )
        server: uvicorn.Server = uvicorn.Server(config)
        url = _url(listener)
        log.info("Database: %s", service.database)
        log.info("Serving on %s (try it at %s/docs)", url, url)
        if beside:
            threading.Thread(target=beside, args=(url,), daemon=True).start()
        _favour_short_requests()
        server.run([listener])


def work(settings: Settings) -> None:
    """Run jobs until interrupted."""
    _prepare_process()
    with open_service(settings) as service, run_worker(service):
        log.info("Database: %s", service.database)
        log.info("Working, on up to %d jobs at once", settings.job_slots)
        while not threading.Event().wait(1):  # On Windows only a timed wait can be interrupted.
            pass


def _url(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = "localhost" if ipaddress.ip_address(host).is_unspecified else host
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def _favour_short_requests() -> None:
    # A full collection would otherwise walk every imported library, for tens of milliseconds.
    gc.freeze()
    # How long the event loop waits for a thread that is running Python. The default is 5 ms.
    sys.setswitchinterval(0.001)


def _prepare_process() -> None:
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    log.setLevel(logging.INFO)
    # The form parser logs what it also raises, and the client is told of that.
    logging.getLogger("python_multipart").setLevel(logging.CRITICAL)
    # Leaving by an exception lets running jobs be handed back. Uvicorn passes the signal on.
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, lambda *_: sys.exit(0))
