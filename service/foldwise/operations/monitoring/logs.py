"""The log on standard error: one line for each event, as JSON or as text."""

import json
import logging
import re
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import UTC, datetime

from foldwise.settings import Settings

REQUEST_ID: ContextVar[bytes] = ContextVar("request_id", default=b"")
_JOB: ContextVar[tuple[str, int] | None] = ContextVar("job", default=None)

# What a library's message, or an exception's, might let slip.
_SECRET = re.compile(r"(?i:(?<=bearer )|(?<=password=))[^\s\"',]+|whsec_[\w+/=-]+|fw_[0-9a-f]{48}")
_URL_PASSWORD = re.compile(r"(://[^\s:/@]*:)[^\s/]+@")
_HIDDEN = "***"
_SHORTEST_KEY = 8
"""Hiding a shorter one would hide ordinary words, and so show what it is."""


def start_logging(settings: Settings) -> None:
    """For the whole process, the libraries' warnings included."""
    on_terminal = sys.stderr is not None and sys.stderr.isatty()
    as_json = settings.log_format == "json" or (settings.log_format == "auto" and not on_terminal)
    handler = logging.StreamHandler()
    key = settings.api_key.get_secret_value() if settings.api_key else ""
    handler.setFormatter(Lines(as_json, key))
    logging.basicConfig(handlers=[handler], force=True)
    logging.captureWarnings(True)
    threading.excepthook = _log_uncaught
    logging.getLogger("foldwise").setLevel(settings.log_level.upper())
    logging.getLogger("foldwise.start").setLevel(logging.INFO)  # Programs look for the URL.
    # The form parser logs what it also raises, and the client is told of that.
    logging.getLogger("python_multipart").setLevel(logging.CRITICAL)


def fields(**values: object) -> dict[str, object]:
    """A log call's `extra`. A value of None is left out."""
    return {"fields": {name: value for name, value in values.items() if value is not None}}


@contextmanager
def about_job(job_id: str, attempt: int) -> Iterator[None]:
    """Name the job in every line that this thread logs during the block."""
    token = _JOB.set((job_id, attempt))
    try:
        yield
    finally:
        _JOB.reset(token)


class Lines(logging.Formatter):
    """No text can end its line early, forge another, or steer a terminal."""

    def __init__(self, as_json: bool, key: str = "") -> None:
        super().__init__()
        self._as_json = as_json
        self._key = key

    def format(self, record: logging.LogRecord) -> str:
        time = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")
        message = self._hide(record.getMessage().strip())
        trace = self._hide(self.formatException(record.exc_info)) if record.exc_info else ""
        details = {
            name: self._hide(value) if isinstance(value, str) else value
            for name, value in (_context() | getattr(record, "fields", {})).items()
        }
        if self._as_json:
            line = {"time": time, "level": record.levelname.lower(), "message": message}
            ending = {"logger": record.name} | ({"exception": trace} if trace else {})
            return json.dumps(line | details | ending, default=str)
        pairs = [f"{name}={value}" for name, value in details.items()]
        lines = [" ".join([time, record.levelname, message, *pairs]), *trace.splitlines()]
        return "\n    ".join(map(_printable, lines))

    def _hide(self, text: str) -> str:
        if len(self._key) >= _SHORTEST_KEY:
            text = text.replace(self._key, _HIDDEN)
        return _URL_PASSWORD.sub(rf"\1{_HIDDEN}@", _SECRET.sub(_HIDDEN, text))


def _context() -> dict[str, object]:
    if job := _JOB.get():
        return {"job_id": job[0], "attempt": job[1]}
    return {"request_id": REQUEST_ID.get().decode()} if REQUEST_ID.get() else {}


def _printable(text: str) -> str:
    return "".join(one if one.isprintable() else repr(one)[1:-1] for one in text)


def _log_uncaught(fault: threading.ExceptHookArgs) -> None:
    logging.getLogger(__name__).error("A thread met a fault", exc_info=fault.exc_value)
