"""The calls that read a finished job's results. `options` are the route's, such as `fold`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, Literal

from foldwise.client.calls import LONG_PAGE, Calls, JobRef, path_of
from foldwise.contract.candidates import Candidate, Comparison
from foldwise.contract.curves import CalibrationCurves, LiftCurves, PrecisionRecallCurves, RocCurves
from foldwise.contract.mapping import ClusteredRow, Clusters, Components, ProjectedRow
from foldwise.contract.predictions import ConfusionMatrix, OutOfFoldPrediction
from foldwise.contract.results import Finding, Metrics

if TYPE_CHECKING:
    from foldwise.contract.report import Report

type FileFormat = Literal["csv", "parquet"]


class ResultCalls(Calls):
    def metrics(self, job: JobRef) -> Metrics:
        """Test and training scores, beside the baseline."""
        return self._get(Metrics, path_of("jobs", job, "metrics"))

    def confusion_matrix(self, job: JobRef, **options: Any) -> ConfusionMatrix:
        """Rows are actual classes. Takes `fold`, and `threshold` for two classes."""
        return self._get(ConfusionMatrix, path_of("jobs", job, "confusion-matrix"), **options)

    def roc(self, job: JobRef, **options: Any) -> RocCurves:
        """Each class against the rest. Every curve takes `fold` and `max_points`."""
        return self._get(RocCurves, path_of("jobs", job, "roc"), **options)

    def precision_recall(self, job: JobRef, **options: Any) -> PrecisionRecallCurves:
        """Each class against the rest."""
        return self._get(PrecisionRecallCurves, path_of("jobs", job, "precision-recall"), **options)

    def lift(self, job: JobRef, **options: Any) -> LiftCurves:
        """How much of each class is among the rows likeliest to have it."""
        return self._get(LiftCurves, path_of("jobs", job, "lift"), **options)

    def calibration(self, job: JobRef, **options: Any) -> CalibrationCurves:
        """How often each class came true, by its probability. Also takes `bins` and `strategy`."""
        return self._get(CalibrationCurves, path_of("jobs", job, "calibration"), **options)

    def findings(self, job: JobRef) -> list[Finding]:
        """What was decided for you, and what to look out for."""
        return list(self._items(Finding, path_of("jobs", job, "findings"), LONG_PAGE))

    def candidates(self, job: JobRef) -> list[Candidate]:
        """Of a sweep or a comparison, best first."""
        return list(self._items(Candidate, path_of("jobs", job, "candidates"), LONG_PAGE))

    def comparison(self, job: JobRef) -> list[Comparison]:
        """A test of each pair of a comparison's candidates."""
        return list(self._items(Comparison, path_of("jobs", job, "comparison"), LONG_PAGE))

    def predictions(
        self, job: JobRef, *, limit: int | None = None
    ) -> Iterator[OutOfFoldPrediction]:
        """Each row as predicted out of fold, or by a predict job."""
        path = path_of("jobs", job, "predictions")
        return self._items(OutOfFoldPrediction, path, LONG_PAGE, limit)

    def predictions_file(self, job: JobRef, format: FileFormat = "csv") -> bytes:
        """All of them as one file."""
        return self._download(path_of("jobs", job, "predictions"), format=format)

    def clusters(self, job: JobRef) -> Clusters:
        """Of a cluster job."""
        return self._get(Clusters, path_of("jobs", job, "clusters"))

    def components(self, job: JobRef) -> Components:
        """Of a project job."""
        return self._get(Components, path_of("jobs", job, "components"))

    def placed_rows(
        self, job: JobRef, *, limit: int | None = None
    ) -> Iterator[ClusteredRow | ProjectedRow]:
        """Each row's cluster or coordinates."""
        either: Any = ClusteredRow | ProjectedRow
        return self._items(either, path_of("jobs", job, "rows"), LONG_PAGE, limit)

    def placed_rows_file(self, job: JobRef, format: FileFormat = "csv") -> bytes:
        """All of them as one file."""
        return self._download(path_of("jobs", job, "rows"), format=format)

    def report(self, job: JobRef) -> Report:
        """The job and all that there is to show of it."""
        from foldwise.contract.report import Report  # Slow to build, and seldom wanted.

        return self._get(Report, path_of("jobs", job, "report"), format="json")

    def report_file(self, job: JobRef) -> bytes:
        """The same as one HTML file, which works offline."""
        return self._download(path_of("jobs", job, "report"))
