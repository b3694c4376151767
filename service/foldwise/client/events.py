"""Following a job's event stream, across dropped connections."""

from collections.abc import Generator, Iterator
from contextlib import closing
from time import sleep

import httpx

from foldwise.client.connection import Connection, backoff
from foldwise.client.shapes import parse
from foldwise.contract.jobs import Job, JobState

_SILENCE_SECONDS = 60
"""Several of the service's heartbeats."""


def follow(connection: Connection, path: str) -> Generator[JobState | Job]:
    """Each state of the job, and last the job itself, once it has ended."""
    n_empty = 0
    while True:
        cause: Exception = EOFError("the job's events ended before the job")
        with closing(connection.send("GET", path, stream_timeout=_SILENCE_SECONDS)) as response:
            try:
                for name, data in _events(response.iter_bytes()):
                    n_empty = 0
                    if name == b"end":
                        yield parse(Job, data)
                        return
                    if name == b"progress":
                        yield parse(JobState, data)
            except httpx.RequestError as error:
                cause = error
        if n_empty >= connection.retries:
            raise connection.unreachable(cause)
        sleep(backoff(n_empty))
        n_empty += 1


def _events(chunks: Iterator[bytes]) -> Iterator[tuple[bytes, bytes]]:
    """Names and data. httpx's `iter_lines` would also end a line at U+2028 in a column's name."""
    rest, name, data = b"", b"", list[bytes]()
    for chunk in chunks:
        *lines, rest = (rest + chunk).split(b"\n")
        for line in lines:
            field, colon, value = line.rstrip(b"\r").partition(b":")
            if field == b"event":
                name = value.strip()
            elif field == b"data":
                data.append(value)
            elif data and not field and not colon:
                yield name, b"\n".join(data)
                name, data = b"", []
