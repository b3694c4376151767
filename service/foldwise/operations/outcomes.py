"""Storing what a job has made: all of it or none, and only once."""

from sqlalchemy import insert

from foldwise.ml.evaluation.outcome import Outcome
from foldwise.operations.datasets import open_dataset
from foldwise.operations.jobs import store_result
from foldwise.operations.service import Service
from foldwise.store import blobs, queue
from foldwise.store.clock import Now
from foldwise.store.queue import Lease
from foldwise.store.records import new_id
from foldwise.store.tables import models


def record_outcome(service: Service, lease: Lease, dataset_id: str, outcome: Outcome) -> None:
    """End the job as succeeded, unless it was cancelled or taken over meanwhile."""
    database = service.database
    reading = open_dataset(service, dataset_id).reading
    model_id = outcome.description and new_id("mod")
    staged = [
        blobs.stage(database, data) if data else None
        for data in (outcome.model, outcome.predictions)
    ]
    with database.write() as connection:
        model_blob_id, predictions_blob_id = (
            blobs.publish(connection, blob) if blob else None for blob in staged
        )
        if not queue.succeed(
            connection,
            lease,
            model_id=model_id,
            predictions_blob_id=predictions_blob_id,
            summary=outcome.summary and outcome.summary.model_dump_json(),
        ):
            blobs.remove(connection, model_blob_id)
            blobs.remove(connection, predictions_blob_id)
            return
        for name, document in outcome.documents.items():
            store_result(connection, lease.job_id, name, document)
        if outcome.description:
            values = {
                "id": model_id,
                "job_id": lease.job_id,
                "dataset_id": dataset_id,
                "blob_id": model_blob_id,
                "size": len(outcome.model),
                "description": outcome.description.model_dump_json(),
                "reading": reading.model_dump_json(),
            }
            connection.execute(insert(models).values(created_at=Now()), values)
