"""Reading a finished job's results. None of this needs its dataset or its model."""

from dataclasses import dataclass
from typing import Literal

import polars as pl
from sqlalchemy import Connection, select

from foldwise.contract.base import Page, Paging
from foldwise.contract.evaluation import Bootstrap
from foldwise.contract.jobs import ACTIVE, JobKind, JobRequest
from foldwise.contract.results import (
    CANDIDATES,
    COMPARISONS,
    FINDINGS,
    Candidate,
    Comparison,
    ConfusionMatrix,
    Finding,
    Metrics,
    OutOfFoldPrediction,
)
from foldwise.errors import Conflict, InvalidInput
from foldwise.ml.decision import Decision
from foldwise.ml.evaluation import curves
from foldwise.ml.evaluation.predictions import NO_FOLD, OutOfFold
from foldwise.operations.exports import export, json_cells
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
}


@dataclass(frozen=True)
class Evaluated:
    """A job that has test predictions."""

    request: JobRequest
    metrics: Metrics
    predictions: bytes
    n_entries: int

    @property
    def n_folds(self) -> int:
        return self.metrics.test["accuracy"].n_folds

    def has_method(self, method: type) -> bool:
        return isinstance(getattr(self.request, "evaluation", None), method)

    def tested(self, fold: int | None) -> OutOfFold:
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
        return OutOfFold.from_parquet(self.predictions, fold=fold)


def metrics(service: Service, job_id: str) -> Metrics:
    with service.database.read() as connection:
        return _metrics(connection, _find_evaluated(connection, job_id))


def candidates(service: Service, job_id: str, paging: Paging) -> Page[Candidate]:
    with service.database.read() as connection:
        record = find_succeeded(connection, job_id, "sweep", "compare")
        return paging.of(
            CANDIDATES.validate_json(require_document(connection, record.id, "candidates"))
        )


def comparison(service: Service, job_id: str, paging: Paging) -> Page[Comparison]:
    with service.database.read() as connection:
        record = find_succeeded(connection, job_id, "compare")
        return paging.of(
            COMPARISONS.validate_json(require_document(connection, record.id, "comparison"))
        )


def findings(service: Service, job_id: str, paging: Paging) -> Page[Finding]:
    """Those known at submission, and once the job has run, the rest. Warnings come first."""
    with service.database.read() as connection:
        job_id = find_job(connection, job_id).id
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


def predictions(service: Service, job_id: str, paging: Paging) -> Page[OutOfFoldPrediction]:
    job = open_evaluated(service, job_id)
    total = job.n_entries
    start = paging.start(total)
    tested = OutOfFold.from_parquet(job.predictions, start=start, length=paging.limit)
    classes, kept = job.metrics.classes, job.request.keep_columns
    cells = [json_cells(column) for column in tested.cells]
    ids = [None] * len(tested.row) if job.request.id_column is None else cells.pop(0)
    indices = [array.tolist() for array in (tested.row, tested.fold, tested.actual, tested.label)]
    items = [
        OutOfFoldPrediction(
            row=row,
            fold=None if fold == NO_FOLD else fold,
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
    job = open_evaluated(service, job_id)
    tested, classes = job.tested(None), pl.Series(job.metrics.classes)
    columns = [
        ("row", pl.Series(tested.row)),
        ("fold", pl.Series(tested.fold).replace(NO_FOLD, None)),
        ("actual", classes.gather(tested.actual)),
        ("label", classes.gather(tested.label)),
    ]
    for label, values in zip(job.metrics.classes, tested.probabilities.T, strict=True):
        columns.append((f"probability_{label}", pl.Series(values)))
    names = [*([] if job.request.id_column is None else ["id"]), *job.request.keep_columns]
    return export([*columns, *zip(names, tested.cells, strict=True)], format)


def open_evaluated(service: Service, job_id: str) -> Evaluated:
    with service.database.read() as connection:
        record = _find_evaluated(connection, job_id)

        def load() -> tuple[Evaluated, int]:
            data = blobs.read(connection, record.predictions_blob_id)
            request = stored_request(record)
            n_entries = pl.scan_parquet(data).select(pl.len()).collect().item()
            job = Evaluated(request, _metrics(connection, record), data, n_entries)
            return job, len(data) + len(job.metrics.folds) * (4096 + len(record.request))

        return service.cache.get(record.id, load)


def find_succeeded(connection: Connection, job_id: str, *kinds: JobKind) -> Record:
    record = find_job(connection, job_id)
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


def _find_evaluated(connection: Connection, job_id: str) -> Record:
    record = find_succeeded(connection, job_id, "train")
    if record.predictions_blob_id is None:
        raise Conflict(
            "not_evaluated",
            "The job only fitted a model. For scores, submit it with another `evaluation.method`.",
        )
    return record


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
