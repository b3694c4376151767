"""Reading a finished job's results. None of this needs its dataset or its model."""

from dataclasses import dataclass

import polars as pl
from sqlalchemy import Connection, select

from foldwise.contract.base import Label, Page, Paging
from foldwise.contract.evaluation import Bootstrap
from foldwise.contract.jobs import ACTIVE, JobKind, JobRequest
from foldwise.contract.results import (
    CANDIDATES,
    COMPARISONS,
    FINDINGS,
    BatchReport,
    Candidate,
    Comparison,
    ConfusionMatrix,
    Failure,
    Finding,
    Metrics,
)
from foldwise.errors import Conflict, InvalidInput
from foldwise.ml.decision import Decision
from foldwise.ml.evaluation import curves
from foldwise.ml.evaluation.predictions import OutOfFold
from foldwise.operations.jobs import SUBMISSION_FINDINGS, find_job, stored_request
from foldwise.operations.service import Service
from foldwise.store import blobs
from foldwise.store.records import Record
from foldwise.store.tables import results

_MAIN_ROUTES = {
    "train": "metrics",
    "sweep": "candidates",
    "compare": "candidates",
    "cluster": "rows",
    "project": "rows",
    "predict": "predictions",
}


@dataclass(frozen=True)
class Predicted:
    """A job that has predictions."""

    request: JobRequest
    classes: list[Label]
    predictions: bytes
    n_entries: int


@dataclass(frozen=True)
class Unscored(Predicted):
    """A predict job that had no row to score."""

    why: Failure


@dataclass(frozen=True)
class Evaluated(Predicted):
    """A job that has scores too."""

    metrics: Metrics

    @property
    def n_folds(self) -> int:
        return self.metrics.test["accuracy"].n_folds

    def has_method(self, method: type) -> bool:
        return isinstance(getattr(self.request, "evaluation", None), method)

    def tested(self, fold: int | None) -> OutOfFold:
        is_batch = self.request.kind == "predict"
        if fold is not None and is_batch:
            raise InvalidInput("unknown_fold", "A predict job has no folds. Leave `fold` out.")
        if fold is not None and self.has_method(Bootstrap):
            raise InvalidInput(
                "unknown_fold",
                "A bootstrap keeps one mean prediction for each row, and none by repeat. Leave "
                "`fold` out; `metrics` has each repeat's scores.",
            )
        if fold is not None and fold >= self.n_folds:
            raise InvalidInput(
                "unknown_fold",
                f"There is no fold {fold}. This job's run from 0 to {self.n_folds - 1}.",
            )
        return OutOfFold.from_parquet(self.predictions, fold=fold, only_scored=is_batch)


def metrics(service: Service, job_id: str) -> Metrics:
    with service.database.read() as connection:
        record = _find_predicted(connection, service.workspace, job_id)
        if (batch := _batch_report(connection, record)) and batch.unscored:
            raise Conflict(batch.unscored.code, batch.unscored.detail)
        return _metrics(connection, record)


def candidates(service: Service, job_id: str, paging: Paging) -> Page[Candidate]:
    with service.database.read() as connection:
        record = find_succeeded(connection, service.workspace, job_id, "sweep", "compare")
        return paging.of(
            CANDIDATES.validate_json(require_document(connection, record.id, "candidates"))
        )


def comparison(service: Service, job_id: str, paging: Paging) -> Page[Comparison]:
    with service.database.read() as connection:
        record = find_succeeded(connection, service.workspace, job_id, "compare")
        return paging.of(
            COMPARISONS.validate_json(require_document(connection, record.id, "comparison"))
        )


def findings(service: Service, job_id: str, paging: Paging) -> Page[Finding]:
    """Those known at submission, and once the job has run, the rest. Warnings come first."""
    with service.database.read() as connection:
        job_id = find_job(connection, service.workspace, job_id).id
        documents = [
            read_document(connection, job_id, name) for name in (SUBMISSION_FINDINGS, "findings")
        ]
    found = [finding for text in documents for finding in FINDINGS.validate_json(text or "[]")]
    found.sort(key=lambda finding: finding.severity != "warning")
    return paging.of(found)


def confusion_matrix(
    service: Service, job_id: str, fold: int | None, threshold: float | None
) -> ConfusionMatrix:
    job = open_evaluated(service, job_id)
    classes, positive = job.metrics.classes, job.metrics.positive_label
    decision = Decision(
        None if positive is None else classes.index(positive), job.metrics.threshold
    )
    tested = job.tested(fold)
    decision = decision.at(threshold)
    predicted = tested.label if threshold is None else decision.decide(tested.probabilities)
    if threshold is None and fold is not None and job.metrics.folds:
        decision = decision.at(job.metrics.folds[fold].threshold)
    counts = curves.confusion_counts(tested.actual, predicted, len(classes))
    return ConfusionMatrix(classes=classes, counts=counts.tolist(), threshold=decision.threshold)


def open_predicted(service: Service, job_id: str) -> Predicted:
    with service.database.read() as connection:
        record = _find_predicted(connection, service.workspace, job_id)

        def load() -> tuple[Predicted, int]:
            data = blobs.read(connection, record.predictions_blob_id)
            n_entries = pl.scan_parquet(data).select(pl.len()).collect().item()
            request, batch = stored_request(record), _batch_report(connection, record)
            if batch and batch.unscored:
                return Unscored(request, batch.classes, data, n_entries, batch.unscored), len(data)
            scores = _metrics(connection, record)
            job = Evaluated(request, scores.classes, data, n_entries, scores)
            return job, len(data) + len(scores.folds) * (4096 + len(record.request))

        return service.cache.get(record.id, load)


def open_evaluated(service: Service, job_id: str) -> Evaluated:
    job = open_predicted(service, job_id)
    if isinstance(job, Unscored):
        raise Conflict(job.why.code, job.why.detail)
    assert isinstance(job, Evaluated)
    return job


def find_succeeded(connection: Connection, workspace: str, job_id: str, *kinds: JobKind) -> Record:
    record = find_job(connection, workspace, job_id)
    if record.kind not in kinds:
        raise Conflict(
            "wrong_job_kind",
            f"Only a {' or '.join(kinds)} job has this. This {record.kind} job's result is at "
            f"GET /v1/jobs/{record.id}/{_MAIN_ROUTES[record.kind]}.",
        )
    if record.status in ACTIVE:
        raise Conflict(
            "job_not_finished",
            f"The job is {record.status}. GET /v1/jobs/{record.id}?wait=60 answers when it ends.",
        )
    if record.status != "succeeded":
        raise Conflict(
            f"job_{record.status}",
            f"The job ended as {record.status}, with no results. See GET /v1/jobs/{record.id}.",
        )
    return record


def _find_predicted(connection: Connection, workspace: str, job_id: str) -> Record:
    record = find_succeeded(connection, workspace, job_id, "train", "predict")
    if record.predictions_blob_id is None:
        raise Conflict(
            "not_evaluated",
            "The job only fitted a model. For scores, submit it with another `evaluation.method`.",
        )
    return record


def _batch_report(connection: Connection, record: Record) -> BatchReport | None:
    if record.kind != "predict":
        return None
    return BatchReport.model_validate_json(require_document(connection, record.id, "batch"))


def _metrics(connection: Connection, record: Record) -> Metrics:
    return Metrics.model_validate_json(require_document(connection, record.id, "metrics"))


def require_document(connection: Connection, job_id: str, name: str) -> str:
    document = read_document(connection, job_id, name)
    if document is None:
        raise blobs.deleted_meanwhile()
    return document


def read_document(connection: Connection, job_id: str, name: str) -> str | None:
    where = results.c.job_id == job_id, results.c.name == name
    document: str | None = connection.scalar(select(results.c.document).where(*where))
    return document
