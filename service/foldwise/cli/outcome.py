"""A job of any kind and its results: fetched, then printed as text or as JSON."""

from dataclasses import dataclass

from foldwise.cli import scores
from foldwise.cli.scores import assignments, interval, number, value
from foldwise.cli.screen import Screen
from foldwise.client import Client
from foldwise.client.progress import describe
from foldwise.contract.candidates import Candidate, Comparison
from foldwise.contract.jobs import ACTIVE, Job, Summary
from foldwise.contract.mapping import Clusters, Components
from foldwise.contract.predictions import ConfusionMatrix
from foldwise.contract.results import Finding, Metrics

_MOST_ROWS = 50


@dataclass
class Outcome:
    """What `--json` prints. What the job's kind or state lacks is null."""

    job: Job
    findings: list[Finding]
    metrics: Metrics | None = None
    confusion_matrix: ConfusionMatrix | None = None
    candidates: list[Candidate] | None = None
    comparison: list[Comparison] | None = None
    clusters: Clusters | None = None
    components: Components | None = None


def show_job(client: Client, screen: Screen, job: Job) -> None:
    outcome = _fetch(client, job)
    if screen.as_json:
        return screen.json(outcome)
    _show_results(screen, outcome)
    scores.show_findings(screen, outcome.findings)
    screen.line()
    state = describe(job.progress) if job.status in ACTIVE else job.status
    screen.line(f"Job:   {job.id} ({state})")
    if job.error:
        screen.paragraph(job.error.detail, indent=2)
    best = outcome.candidates[0].model_id if outcome.candidates else None
    if job.model_id or best:
        screen.line(f"{'Best: ' if best else 'Model:'} {best or job.model_id}")
    return None


def _fetch(client: Client, job: Job) -> Outcome:
    outcome = Outcome(job, client.findings(job))
    if job.status != "succeeded":
        return outcome
    if job.kind in ("train", "predict") and job.summary:
        outcome.metrics = client.metrics(job)
        outcome.confusion_matrix = client.confusion_matrix(job)
    if job.kind in ("sweep", "compare"):
        outcome.candidates = client.candidates(job)
    if job.kind == "compare":
        outcome.comparison = client.comparison(job)
    if job.kind == "cluster":
        outcome.clusters = client.clusters(job)
    if job.kind == "project":
        outcome.components = client.components(job)
    return outcome


def _show_results(screen: Screen, outcome: Outcome) -> None:
    if summary := outcome.job.summary:
        scores.show_summary(screen, summary)
        if outcome.metrics and outcome.confusion_matrix:
            scores.show_scores(screen, outcome.metrics, summary.metric)
            scores.show_matrix(screen, outcome.confusion_matrix, outcome.metrics)
        if outcome.candidates:
            _show_candidates(screen, outcome.candidates, outcome.comparison or [], summary)
    if outcome.clusters:
        groups = [(one.cluster, one.size, one.central_row) for one in outcome.clusters.clusters]
        screen.table(("cluster", "rows", "central row"), groups, "nnn")
    if outcome.components:
        components = outcome.components.components
        shares = [(one.name, number(one.explained_variance_ratio)) for one in components]
        screen.table(("component", "share of variance"), shares, "wn")


def _show_candidates(
    screen: Screen, candidates: list[Candidate], pairs: list[Comparison], summary: Summary
) -> None:
    verdicts = {"better": "worse", "worse": "better", "undecided": "undecided"}
    beside_best = {one.b: verdicts[one.verdict] for one in pairs if one.a == candidates[0].name}
    names, rows = _names(candidates), []
    for name, one in zip(names, candidates[:_MOST_ROWS], strict=False):
        score = one.test.get(summary.metric)
        verdict = [beside_best.get(one.name or "", "")] if pairs else []
        fit = "-" if one.fit_seconds is None else f"{1000 * one.fit_seconds:,.1f}"
        ends = interval(score.ci if score else None)
        rows.append((one.rank, name, value(score), *verdict, ends, fit, one.model_id or ""))
    middle = ["beside best"] if pairs else []
    headings = ("", "candidate", summary.metric, *middle, "95% interval", "fit ms")
    screen.line()
    if pairs:
        screen.table((*headings, "model"), rows, "ntnwnnw", keep=3)
    else:
        screen.table(headings, [row[:-1] for row in rows], "ntnnn", keep=3)
    if len(candidates) > _MOST_ROWS:
        screen.paragraph(f"And {len(candidates) - _MOST_ROWS:,} more, which --json has.")
    if "undecided" in beside_best.values():
        screen.paragraph("Undecided: these rows cannot tell it from the best.")
    for name, one in zip(names, candidates[:_MOST_ROWS], strict=False):
        if one.error:
            screen.paragraph(f"{name} failed. {one.error.detail}")


def _names(candidates: list[Candidate]) -> list[str]:
    """A sweep's candidates have no names, and go by what they differ in."""
    points = [one.params | {"train_fraction": one.train_fraction} for one in candidates]
    varied = [key for key in points[0] if any(one.get(key) != points[0][key] for one in points)]
    return [
        one.name or assignments({key: point.get(key) for key in varied}) or one.learner
        for one, point in zip(candidates, points, strict=True)
    ]
