"""All that there is to show of one job."""

from typing import Literal

from pydantic import Field

from foldwise.contract.base import Label, Request, Response
from foldwise.contract.candidates import Candidate, Comparison
from foldwise.contract.curves import CalibrationCurve, LiftCurve, PrecisionRecallCurve, RocCurve
from foldwise.contract.jobs import Job
from foldwise.contract.mapping import Clusters, Components
from foldwise.contract.predictions import ConfusionMatrix, OutOfFoldPrediction
from foldwise.contract.results import Failure, Finding, Metrics
from foldwise.contract.structure import Structure


class ReportOptions(Request):
    """The form of a report."""

    format: Literal["html", "json"] = Field(
        default="html", description="`json` is the data that the page is drawn from."
    )


class Evidence(Response):
    """A job's scores, and what follows from its test predictions."""

    metrics: Metrics
    matrix: ConfusionMatrix
    counts_by_threshold: list[list[list[int]]] = Field(
        description="Two classes: the matrix at the thresholds 0, 0.01 and so on to 1."
    )
    roc: list[RocCurve]
    precision_recall: list[PrecisionRecallCurve]
    lift: list[LiftCurve]
    calibration: list[CalibrationCurve]


class PredictionSample(Response):
    """The start of a predict job's predictions."""

    n_rows: int
    classes: list[Label]
    items: list[OutOfFoldPrediction]
    unscored: Failure | None = Field(description="Why the job has no scores.")


class ScatterAxis(Response):
    """A component, or a numeric column."""

    name: str
    values: list[float | None]


class Scatter(Response):
    """A seeded sample of a cluster or project job's rows."""

    axes: list[ScatterAxis] = Field(
        description="The first components, or the numeric features that best part the clusters."
    )
    clusters: list[int] | None
    labels: list[Label | None] | None


class Report(Response):
    """A job and its results. What its kind or its state lacks is null."""

    job: Job
    dataset_name: str | None = Field(description="Null once the dataset is deleted.")
    findings: list[Finding]
    evidence: Evidence | None = None
    structure: Structure | None = Field(
        default=None, description="Of its model, without support vectors."
    )
    structure_is_cut: bool = Field(default=False, description="Whether only its start is here.")
    candidates: list[Candidate] | None = None
    comparison: list[Comparison] | None = None
    predictions: PredictionSample | None = None
    clusters: Clusters | None = None
    components: Components | None = None
    scatter: Scatter | None = None
