"""Listing, downloading and deleting models."""

import json

from sqlalchemy import Connection, delete, select

from foldwise.contract.base import Page, Paging
from foldwise.contract.models import ModelInfo
from foldwise.contract.structure import StructureOptions
from foldwise.contract.structure.trees import TreeStructure
from foldwise.errors import InvalidInput
from foldwise.ingest.table import Reading
from foldwise.ml.model import Model, unpickle_model
from foldwise.ml.structure.text import as_dot, as_text
from foldwise.operations import examples
from foldwise.operations.service import Service
from foldwise.store import blobs
from foldwise.store.records import Record, find, newest_first
from foldwise.store.tables import models

_KEYS = select(models.c.id, models.c.blob_id)


def get(service: Service, model_id: str) -> ModelInfo:
    with service.database.read() as connection:
        return _from_record(find(connection, models, _locate(connection, model_id).id))


def list_all(service: Service, paging: Paging) -> Page[ModelInfo]:
    with service.database.read() as connection:
        return newest_first(connection, models, paging, _from_record)


def pickled(service: Service, model_id: str) -> tuple[str, bytes]:
    """The model's own id, and its pickle."""
    with service.database.read() as connection:
        record = _locate(connection, model_id)
        return record.id, blobs.read(connection, record.blob_id)


def structure(service: Service, model_id: str, options: StructureOptions) -> str:
    """As JSON, plain text or DOT."""
    inside = open_model(service, model_id)[1].structure(options.tree)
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
    with service.database.write() as connection:
        record = _locate(connection, model_id)
        connection.execute(delete(models).where(models.c.id == record.id))
        blobs.remove(connection, record.blob_id)
    service.cache.drop(record.id)


def open_model(service: Service, model_id: str) -> tuple[str, Model]:
    """The model's own id, and the model, ready to predict."""
    with service.database.read() as connection:
        record = _locate(connection, model_id)

        def load() -> tuple[Model, int]:
            data = blobs.read(connection, record.blob_id)
            return unpickle_model(data), len(data)

        return record.id, service.cache.get(record.id, load)


def training_file_reading(service: Service, model_id: str) -> Reading:
    """How the file that the model trained on was read."""
    with service.database.read() as connection:
        record = find(connection, models, model_id, select(models.c.reading))
    return Reading.model_validate_json(record.reading)


def _locate(connection: Connection, model_id: str) -> Record:
    return find(connection, models, examples.resolve(connection, models, model_id), _KEYS)


def _from_record(record: Record) -> ModelInfo:
    return ModelInfo(
        id=record.id,
        job_id=record.job_id,
        dataset_id=record.dataset_id,
        size_bytes=record.size,
        created_at=record.created_at,
        **json.loads(record.description),
    )
