"""Scores, the confusion matrix and findings, as text that suits any number of classes."""

import heapq
from collections.abc import Sequence

from rich.cells import cell_len

from foldwise.cli.screen import GAP, Screen, clipped, plain
from foldwise.contract.jobs import Summary
from foldwise.contract.predictions import ConfusionMatrix
from foldwise.contract.results import Finding, MetricName, Metrics, Score

MOST_LINES = 10

_USUAL: tuple[MetricName, ...] = (
    "accuracy",
    "balanced_accuracy",
    "precision",
    "recall",
    "f1",
    "roc_auc",
    "log_loss",
)
_LABEL_WIDTH = 20


def number(value: float | None) -> str:
    return "-" if value is None else f"{value:.3f}"


def interval(ends: tuple[float, float] | None) -> str:
    return "-" if ends is None else f"{ends[0]:.3f} to {ends[1]:.3f}"


def value(score: Score | None) -> str:
    return number(score.value if score else None)


def show_summary(screen: Screen, summary: Summary) -> None:
    ends = f" (95% interval {interval(summary.ci)})" if summary.ci else ""
    baseline = f"against a baseline of {number(summary.baseline)}"
    screen.line()
    screen.paragraph(f"{summary.metric} {number(summary.value)}{ends}, {baseline}", bold=True)
    if summary.optimistic:
        screen.paragraph("That is the best of several, so expect a little less on new rows.")


def show_scores(screen: Screen, metrics: Metrics, headline: MetricName) -> None:
    rows = [
        (
            name,
            value(score),
            interval(score.ci),
            value(metrics.baseline.get(name)),
            value(metrics.train.get(name)),
        )
        for name in dict.fromkeys((headline, *_USUAL))
        if (score := metrics.test.get(name))
    ]
    title = f"{len(metrics.folds):,} folds" if len(metrics.folds) > 1 else ""
    screen.line()
    screen.table((title, "test", "95% interval", "baseline", "training"), rows, "wnnnn")
    if metrics.positive_label is None:
        screen.paragraph("Precision, recall, f1 and roc_auc are means over the classes.")
    else:
        screen.paragraph(f"The positive class is {plain(metrics.positive_label)}.")
    if metrics.rows:
        screen.paragraph(f"{metrics.rows.scored:,} of {metrics.rows.total:,} rows were scored.")
    if metrics.tuning:
        screen.paragraph(f"Tuning chose {assignments(metrics.tuning.params)}.")


def assignments(params: dict[str, object]) -> str:
    return " ".join(f"{name}={plain(one)}" for name, one in params.items() if one is not None)


def show_matrix(screen: Screen, matrix: ConfusionMatrix, metrics: Metrics) -> None:
    """Whole if it fits, under names or else numbers. If not, the parts that matter most."""
    names = [clipped(plain(label), _LABEL_WIDTH) for label in matrix.classes]
    places = [str(place + 1) for place in range(len(names))]
    numbered = [f"{place} {name}" for place, name in zip(places, names, strict=True)]
    digits = [len(str(max(column))) for column in zip(*matrix.counts, strict=True)]
    screen.line()
    for across, down in ((names, names), (places, numbered)):
        widths = [max(size, cell_len(name)) for size, name in zip(digits, across, strict=True)]
        if max(map(cell_len, down)) + sum(widths) + GAP * len(widths) <= screen.width:
            screen.paragraph("Rows are actual classes, and columns predicted ones.")
            rows = [(name, *counts) for name, counts in zip(down, matrix.counts, strict=True)]
            return screen.table(("", *across), rows, "w" + "n" * len(names), len(names) + 1)
    screen.paragraph(f"The matrix of {len(names):,} classes is too wide; --json has all of it.")
    _show_mistakes(screen, matrix)
    return _show_weakest(screen, metrics)


def _show_mistakes(screen: Screen, matrix: ConfusionMatrix) -> None:
    mistakes = (
        (count, actual, predicted)
        for actual, counts in enumerate(matrix.counts)
        for predicted, count in enumerate(counts)
        if count and predicted != actual
    )
    rows = [
        (matrix.classes[actual], matrix.classes[predicted], f"{count:,}")
        for count, actual, predicted in heapq.nlargest(MOST_LINES, mistakes, lambda one: one[0])
    ]
    screen.paragraph("The commonest mistakes:" if rows else "No row was mistaken.")
    if rows:
        screen.table(("actual", "predicted", "rows"), rows, "ttn", keep=3)


def _show_weakest(screen: Screen, metrics: Metrics) -> None:
    tested = (one for one in metrics.per_class if one.support)
    rows = [
        (one.label, number(one.recall), number(one.precision), f"{one.support:,}")
        for one in heapq.nsmallest(MOST_LINES // 2, tested, lambda one: one.recall or 0)
    ]
    screen.line()
    screen.table(("weakest classes", "recall", "precision", "rows"), rows, "tnnn")


def show_findings(screen: Screen, findings: Sequence[Finding]) -> None:
    for finding in findings:
        screen.line()
        screen.paragraph(f"{finding.severity}: {finding.code}", bold=finding.severity == "warning")
        screen.paragraph(finding.detail, indent=2)
