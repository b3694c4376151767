"""Reading a finished job's results. None of this needs its dataset or its model."""

from dataclasses import dataclass
from typing import Literal

import polars as pl
from sqlalchemy import Connection, select

from foldwise.contract.base import Page, Paging
from foldwise.contract.jobs import ACTIVE, JobKind, JobRequest
from foldwise.contract.results import (
    CANDIDATES,
    FINDINGS,
    Candidate,
    ConfusionMatrix,
    Finding,
    Metrics,
    OutOfFoldPrediction,
    PrecisionRecallCurves,
    RocCurves,
)
from foldwise.errors import Conflict, InvalidInput
from foldwise.ml.decision import Decision
from foldwise.ml.evaluation import curves
from foldwise.ml.evaluation.predictions import OutOfFold
from foldwise.operations.exports import export, json_cells
from foldwise.operations.jobs import find_job
from foldwise.operations.service import Service
from foldwise.store import blobs
from foldwise.store.records import Record
from foldwise.store.tables import results


@dataclass(frozen=True)
class _Evaluated:
    request: JobRequest
    metrics: Metrics
    predictions: bytes

    def tested(self, fold: int | None) -> OutOfFold:
        if fold is not None and fold >= len(self.metrics.folds):
            raise InvalidInput(
                "unknown_fold",
                f"There is no fold {fold}. This job's run from 0 to {len(self.metrics.folds) - 1}.",
            )
        return OutOfFold.from_parquet(self.predictions, fold=fold)


def metrics(service: Service, job_id: str) -> Metrics:
    with service.database.read() as connection:
        return _metrics(connection, _find_evaluated(connection, job_id))


def candidates(service: Service, job_id: str, paging: Paging) -> Page[Candidate]:
    with service.database.read() as connection:
        record = _find_succeeded(connection, job_id, "sweep")
        return paging.of(CANDIDATES.validate_json(_document(connection, record.id, "candidates")))


def findings(service: Service, job_id: str, paging: Paging) -> Page[Finding]:
    """Those known at submission, and once the job has run, the rest. Warnings come first."""
    with service.database.read() as connection:
        job_id = find_job(connection, job_id).id
        documents = [
            _read(connection, job_id, name) for name in ("submission_findings", "findings")
        ]
    found = [finding for text in documents for finding in FINDINGS.validate_json(text or "[]")]
    found.sort(key=lambda finding: finding.severity != "warning")
    return paging.of(found)


def confusion_matrix(
    service: Service, job_id: str, fold: int | None, threshold: float | None
) -> ConfusionMatrix:
    job = _open(service, job_id)
    classes, positive = job.metrics.classes, job.metrics.positive_label
    decision = Decision(
        None if positive is None else classes.index(positive), job.metrics.threshold
    )
    tested = job.tested(fold)
    predicted = decision.at(threshold).decide(tested.probabilities)
    counts = curves.confusion_counts(tested.actual, predicted, len(classes))
    return ConfusionMatrix(classes=classes, counts=counts.tolist())


def roc(service: Service, job_id: str, fold: int | None, max_points: int) -> RocCurves:
    job = _open(service, job_id)
    return RocCurves(curves=curves.roc_curves(job.tested(fold), job.metrics.classes, max_points))


def precision_recall(
    service: Service, job_id: str, fold: int | None, max_points: int
) -> PrecisionRecallCurves:
    job = _open(service, job_id)
    drawn = curves.precision_recall_curves(job.tested(fold), job.metrics.classes, max_points)
    return PrecisionRecallCurves(curves=drawn)


def predictions(service: Service, job_id: str, paging: Paging) -> Page[OutOfFoldPrediction]:
    job = _open(service, job_id)
    total = sum(fold.n_test for fold in job.metrics.folds)
    start = paging.start(total)
    tested = OutOfFold.from_parquet(job.predictions, start=start, length=paging.limit)
    classes, kept = job.metrics.classes, job.request.keep_columns
    cells = [json_cells(column) for column in tested.cells]
    ids = [None] * len(tested.row) if job.request.id_column is None else cells.pop(0)
    indices = [array.tolist() for array in (tested.row, tested.fold, tested.actual, tested.label)]
    items = [
        OutOfFoldPrediction(
            row=row,
            fold=fold,
            actual=classes[actual],
            label=classes[label],
            probabilities=probabilities,
            id=row_id,
            columns=dict(zip(kept, values, strict=True)),
        )
        for row, fold, actual, label, probabilities, row_id, *values in zip(
            *indices, tested.probabilities.tolist(), ids, *cells, strict=True
        )
    ]
    return paging.page(items, total)


def predictions_file(service: Service, job_id: str, format: Literal["csv", "parquet"]) -> bytes:
    """All predictions, with a column for each class's probability."""
    job = _open(service, job_id)
    tested, classes = job.tested(None), pl.Series(job.metrics.classes)
    columns = [
        ("row", pl.Series(tested.row)),
        ("fold", pl.Series(tested.fold)),
        ("actual", classes.gather(tested.actual)),
        ("label", classes.gather(tested.label)),
    ]
    for label, values in zip(job.metrics.classes, tested.probabilities.T, strict=True):
        columns.append((f"probability_{label}", pl.Series(values)))
    names = [*([] if job.request.id_column is None else ["id"]), *job.request.keep_columns]
    return export([*columns, *zip(names, tested.cells, strict=True)], format)


def _open(service: Service, job_id: str) -> _Evaluated:
    with service.database.read() as connection:
        record = _find_evaluated(connection, job_id)

        def load() -> tuple[_Evaluated, int]:
            data = blobs.read(connection, record.predictions_blob_id)
            request = JobRequest.model_validate_json(record.request)
            job = _Evaluated(request, _metrics(connection, record), data)
            return job, len(data) + len(job.metrics.folds) * (4096 + len(record.request))

        return service.cache.get(record.id, load)


def _find_succeeded(connection: Connection, job_id: str, kind: JobKind) -> Record:
    record = find_job(connection, job_id)
    if record.kind != kind:
        route = "candidates" if record.kind == "sweep" else "metrics"
        raise Conflict(
            "wrong_job_kind",
            f"Only a {kind} job has this. This {record.kind} job's scores are at "
            f"GET /v1/jobs/{record.id}/{route}.",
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


def _find_evaluated(connection: Connection, job_id: str) -> Record:
    record = _find_succeeded(connection, job_id, "train")
    if record.predictions_blob_id is None:
        raise Conflict(
            "not_evaluated",
            "The job only fitted a model. For scores, submit it with another `evaluation.method`.",
        )
    return record


def _metrics(connection: Connection, record: Record) -> Metrics:
    return Metrics.model_validate_json(_document(connection, record.id, "metrics"))


def _document(connection: Connection, job_id: str, name: str) -> str:
    document = _read(connection, job_id, name)
    if document is None:
        raise blobs.deleted_meanwhile()
    return document


def _read(connection: Connection, job_id: str, name: str) -> str | None:
    where = results.c.job_id == job_id, results.c.name == name
    document: str | None = connection.scalar(select(results.c.document).where(*where))
    return document
