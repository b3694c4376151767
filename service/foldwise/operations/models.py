"""Listing, downloading and deleting models."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from sqlalchemy import Connection, delete, select

from foldwise.contract.base import Page, Paging
from foldwise.contract.models import ModelInfo
from foldwise.contract.structure import StructureOptions
from foldwise.contract.structure.trees import TreeStructure
from foldwise.errors import Conflict, InvalidInput, listed
from foldwise.ml.model import Model
from foldwise.ml.preparation.schema import example_row, request_schema
from foldwise.ml.structure.text import as_dot, as_text
from foldwise.operations.model_cache import locate
from foldwise.operations.service import Service
from foldwise.store import blobs
from foldwise.store.database import announce
from foldwise.store.records import Record, find, newest_first
from foldwise.store.signals import NAMES
from foldwise.store.tables import aliases, models


def resolve(service: Service, id_or_alias: str) -> str:
    """The id of the model that a name stands for at this moment."""
    with service.database.read() as connection:
        model_id: str = locate(connection, service.workspace, id_or_alias).id
    return model_id


def get(service: Service, model_id: str) -> ModelInfo:
    with service.database.read() as connection:
        model_id = locate(connection, service.workspace, model_id).id
        return _from_record(find(connection, service.workspace, models, model_id))


def list_all(service: Service, paging: Paging) -> Page[ModelInfo]:
    with service.database.read() as connection:
        return newest_first(connection, service.workspace, models, paging, _from_record)


def pickled(service: Service, model_id: str) -> tuple[str, bytes]:
    """The model's own id, and its pickle."""
    with service.database.read() as connection:
        record = locate(connection, service.workspace, model_id)
        return record.id, blobs.read(connection, record.blob_id)


def structure(service: Service, model_id: str, options: StructureOptions) -> str:
    """As JSON, plain text or DOT."""
    inside = open_model(service, model_id).structure(options.tree)
    if options.format == "json":
        return inside.model_dump_json()
    if options.format == "text":
        return as_text(inside)
    if not isinstance(inside, TreeStructure):
        raise InvalidInput(
            "not_a_tree",
            "Only a tree can be drawn. Use `format=text`, or for a forest, pick one with `tree=0`.",
        )
    return as_dot(inside)


def remove(service: Service, model_id: str) -> None:
    with changing_names(service) as connection:
        record = locate(connection, service.workspace, model_id)
        holders = select(aliases.c.name).where(aliases.c.model_id == record.id)
        if names := connection.scalars(holders.order_by(aliases.c.name)).all():
            raise Conflict(
                "model_aliased",
                f"{record.id} is in use under the alias {listed(names)}. Point the alias at "
                "another model, or delete it, first.",
            )
        connection.execute(delete(models).where(models.c.id == record.id))
        blobs.remove(connection, record.blob_id)
    service.models.drop(record.id)


def open_model(service: Service, model_id: str) -> Model:
    """Ready to predict."""
    return service.models.open(service.workspace, model_id).model


def schema(service: Service, model_id: str) -> dict[str, Any]:
    """The JSON Schema of the model's predict requests."""
    header = open_model(service, model_id).header
    return request_schema(header.inputs, header.profiles)


def example(service: Service, model_id: str) -> dict[str, Any]:
    """A predict request that works."""
    header = open_model(service, model_id).header
    return {"rows": [example_row(header.inputs, header.profiles)]}


@contextmanager
def changing_names(service: Service) -> Iterator[Connection]:
    """A transaction that may move aliases or delete models. One runs at a time."""
    with service.database.write() as connection:
        service.database.lock(connection, aliases)
        yield connection
        announce(connection, NAMES)


def _from_record(record: Record) -> ModelInfo:
    return ModelInfo(
        id=record.id,
        job_id=record.job_id,
        dataset_id=record.dataset_id,
        size_bytes=record.size,
        created_at=record.created_at,
        **json.loads(record.description),
    )
