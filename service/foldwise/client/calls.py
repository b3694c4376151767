"""What every group of calls is built on."""

from collections.abc import Iterator
from typing import Any, Self
from urllib.parse import quote

import httpx

from foldwise.client.connection import Connection
from foldwise.client.shapes import parse
from foldwise.contract.base import Health, Page
from foldwise.contract.datasets import Dataset
from foldwise.contract.jobs import Job
from foldwise.contract.models import ModelInfo
from foldwise.errors import InvalidInput, quoted

type DatasetRef = Dataset | str
type JobRef = Job | str
type ModelRef = ModelInfo | Job | str
"""A model, the job that trained it, its id or an alias."""

LONG_PAGE = 10_000
SHORT_PAGE = 100


class Calls:
    def __init__(
        self,
        url: str | None = None,
        api_key: str | None = None,
        *,
        timeout: float | None = 600,
        retries: int = 8,
        transport: httpx.BaseTransport | None = None,
    ) -> None:
        """`url` and `api_key` default to FOLDWISE_URL and FOLDWISE_API_KEY."""
        self._connection = Connection(url, api_key, timeout, retries, transport)

    @property
    def url(self) -> str:
        return self._connection.url

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.url!r})"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Close the open connections."""
        self._connection.close()

    def health(self) -> Health:
        """Raises unless the service answers and can reach its database."""
        return self._get(Health, "/health/ready")

    def _get[Shape](self, shape: type[Shape], path: str, **query: Any) -> Shape:
        return parse(shape, self._download(path, **query))

    def _download(self, path: str, **query: Any) -> bytes:
        return self._connection.send("GET", path, query).content

    def _delete(self, path: str) -> None:
        # By the time of a repeat, a name may stand for something else.
        self._connection.send("DELETE", path, repeat="unsafe")

    def _items[Shape](
        self, shape: type[Shape], path: str, size: int, limit: int | None = None, **query: Any
    ) -> Iterator[Shape]:
        """The first `limit` items of a list, fetched `size` at a time as they are used."""
        page_shape = Page[shape]  # type: ignore[valid-type]
        cursor = None
        while limit is None or limit > 0:
            page = self._get(
                page_shape, path, limit=min(size, limit or size), cursor=cursor, **query
            )
            yield from page.items
            if (cursor := page.next_cursor) is None:
                return
            limit = None if limit is None else limit - len(page.items)


def id_of(thing: Dataset | Job | ModelInfo | str) -> str:
    if isinstance(thing, Dataset | Job | ModelInfo):
        return thing.id
    if not isinstance(thing, str):
        raise InvalidInput(
            "invalid_id",
            f"The type {type(thing).__name__} is no id. Pass an id, or what the service answered.",
        )
    return thing


def model_id_of(model: ModelRef) -> str:
    if not isinstance(model, Job):
        return id_of(model)
    if model.model_id is None:
        raise InvalidInput(
            "no_model",
            f"Job {model.id} ({model.kind}, {model.status}) has no model. Pass a train job that "
            "has succeeded, or a candidate's `model_id`.",
        )
    return model.model_id


def path_of(collection: str, thing: Dataset | Job | ModelInfo | str, part: str = "") -> str:
    """The path of one thing, or of a `part` of it. No name can lead to another route."""
    name = id_of(thing)
    # A server decodes %2F before it routes, and a proxy may resolve dots however they are spelled.
    if "/" in name or not name.strip("."):
        raise InvalidInput("invalid_id", f"{quoted(name)} is neither an id nor an alias.")
    return f"/v1/{collection}/{quote(name, safe='', errors='replace')}/{part}".removesuffix("/")
