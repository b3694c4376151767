"""Storing what a job has made: all of it or none, and only once."""

from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, insert, select

from foldwise.contract.candidates import CANDIDATES
from foldwise.contract.jobs import JobRequest
from foldwise.contract.results import FINDINGS
from foldwise.ml.jobs.outcome import Outcome
from foldwise.operations.datasets import open_dataset
from foldwise.operations.finished import read_document
from foldwise.operations.jobs import SUBMISSION_FINDINGS, store_result
from foldwise.operations.service import Service
from foldwise.store import blobs, queue
from foldwise.store.clock import Now
from foldwise.store.queue import Lease
from foldwise.store.records import new_id
from foldwise.store.tables import jobs, models

_INHERITED = (
    "workspace",
    "dataset_id",
    "test_dataset_id",
    "attempt",
    "lost_leases",
    "status",
    "stage",
)
_INHERITED_TIMES = "created_at", "started_at", "finished_at"


@dataclass(frozen=True)
class _Staged:
    """An outcome whose blobs are written, and not yet anyone's."""

    job_id: str
    outcome: Outcome
    model_id: str | None
    blobs: list[Any]

    def publish(self, connection: Connection) -> tuple[str | None, dict[str, Any]]:
        """The model's blob, and the job's columns."""
        model_blob_id, predictions_blob_id = (
            blobs.publish(connection, blob) if blob else None for blob in self.blobs
        )
        summary = self.outcome.summary and self.outcome.summary.model_dump_json()
        columns = {"model_id": self.model_id, "predictions_blob_id": predictions_blob_id}
        return model_blob_id, columns | {"summary": summary}


def record_outcome(service: Service, lease: Lease, dataset_id: str, outcome: Outcome) -> None:
    """End the job as succeeded, unless it was cancelled or taken over meanwhile."""
    origin = {
        "workspace": service.workspace,
        "dataset_id": dataset_id,
        "reading": open_dataset(service, dataset_id).reading.model_dump_json(),
    }
    own = _stage(service, lease.job_id, outcome)
    parts = {at: _stage(service, new_id("job"), part) for at, (_, part) in outcome.parts.items()}
    with service.database.write() as connection:
        published = [one.publish(connection) for one in (own, *parts.values())]
        if not queue.succeed(connection, lease, **published[0][1]):
            for model_blob_id, columns in published:
                blobs.remove(connection, model_blob_id)
                blobs.remove(connection, columns["predictions_blob_id"])
            return
        for (index, part), (_, columns) in zip(parts.items(), published[1:], strict=True):
            _add_finished_job(
                connection, lease.job_id, part.job_id, outcome.parts[index][0], columns
            )
        for one, (model_blob_id, _) in zip((own, *parts.values()), published, strict=True):
            _store_documents(connection, one, parts)
            _store_model(connection, one, origin | {"blob_id": model_blob_id})


def _stage(service: Service, job_id: str, outcome: Outcome) -> _Staged:
    large = outcome.model, outcome.predictions
    staged = [blobs.stage(service.database, data) if data else None for data in large]
    return _Staged(job_id, outcome, new_id("mod") if outcome.description else None, staged)


def _add_finished_job(
    connection: Connection,
    parent_id: str,
    job_id: str,
    request: JobRequest,
    columns: dict[str, Any],
) -> None:
    """A job that ran as a part of another, which has just succeeded."""
    inherited = select(*jobs.c[(*_INHERITED, *_INHERITED_TIMES)]).where(jobs.c.id == parent_id)
    request = request.model_copy(update={"webhook": None})  # That was the other's.
    values: dict[str, Any] = {
        "id": job_id,
        "kind": request.kind,
        "request": request.model_dump_json(),
    }
    values |= {"done": 1, "total": 1, **connection.execute(inherited).one()._asdict(), **columns}
    connection.execute(insert(jobs), values)
    if document := read_document(connection, parent_id, SUBMISSION_FINDINGS):
        store_result(connection, job_id, SUBMISSION_FINDINGS, document)


def _store_documents(connection: Connection, staged: _Staged, parts: dict[int, _Staged]) -> None:
    outcome = staged.outcome
    documents = dict(outcome.documents)
    if outcome.findings:
        documents["findings"] = FINDINGS.dump_json(list(outcome.findings)).decode()
    if outcome.candidates:
        links = {at: {"job_id": one.job_id, "model_id": one.model_id} for at, one in parts.items()}
        linked = [one.model_copy(update=links.get(one.index)) for one in outcome.candidates]
        documents["candidates"] = CANDIDATES.dump_json(linked).decode()
    for name, document in documents.items():
        store_result(connection, staged.job_id, name, document)


def _store_model(connection: Connection, staged: _Staged, columns: dict[str, Any]) -> None:
    if description := staged.outcome.description:
        values = {
            "id": staged.model_id,
            "job_id": staged.job_id,
            "size": len(staged.outcome.model),
            "description": description.model_dump_json(),
        }
        connection.execute(insert(models).values(created_at=Now()), values | columns)
