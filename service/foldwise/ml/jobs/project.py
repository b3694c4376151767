"""A project job: coordinates for every row, by kernel PCA or the kernel discriminant."""

from dataclasses import replace

import numpy as np

from foldwise.contract.limits import Limits
from foldwise.contract.mapping import Component, Components, ProjectJob
from foldwise.contract.projection import DiscriminantProjection, component_names
from foldwise.contract.results import Finding
from foldwise.errors import InvalidInput, quoted
from foldwise.ml.jobs import choices
from foldwise.ml.jobs.mapping import load_rows, plan_mapping
from foldwise.ml.jobs.outcome import Outcome
from foldwise.ml.jobs.placements import NO_LABEL
from foldwise.ml.jobs.plan import Advance, Plan, Sources
from foldwise.ml.jobs.projecting import fill_projection
from foldwise.ml.kernels.projection import fit_projection
from foldwise.ml.seeds import PROJECTION, derive_seed
from foldwise.ml.threads import Threads


def plan_projection(request: ProjectJob, sources: Sources, limits: Limits) -> Plan:
    table = sources.table
    request, target, found = plan_mapping(request, table, limits)
    counts = np.array([table.n_rows])
    if isinstance(request.projection, DiscriminantProjection):
        if target is None:
            raise InvalidInput(
                "target_required",
                "The discriminant parts classes, so the job needs a `target`. Name one, or use "
                "`kernel_pca`.",
            )
        counts = target.counts
        found = [*found, _saw_labels(target.coder.name, table.n_rows - len(target.rows))]
    shape = choices.shape_of(request, table, counts)
    filled, _ = fill_projection(request.projection, request, table, shape, limits)
    return Plan(request.model_copy(update={"projection": filled}), 1, found)


def run_projection(
    request: ProjectJob, sources: Sources, threads: Threads, advance: Advance
) -> Outcome:
    rows = load_rows(request, sources.table)
    train = rows.sample
    if isinstance(request.projection, DiscriminantProjection):
        labelled = replace(train, labels=rows.labels, n_classes=len(rows.classes or ()))
        train = labelled.subset(rows.labels != NO_LABEL)
    found = fit_projection(
        train, request.projection, derive_seed(request.seed, PROJECTION), threads
    )
    coordinates = found.among(len(rows.labels))
    others = np.setdiff1d(rows.sample.rows, train.rows, assume_unique=True)
    coordinates[others] = found.expansion.apply(train.features.values[others]).T
    advance(1)
    components = [
        Component(
            name=name,
            explained_variance=variance,
            explained_variance_ratio=min(variance / found.total, 1) if found.total else None,
        )
        for name, variance in zip(
            component_names(len(found.variances)), found.variances.tolist(), strict=True
        )
    ]
    overview = Components(
        n_rows=len(coordinates),
        classes=rows.classes,
        n_landmarks=found.n_landmarks,
        components=components,
    )
    return rows.outcome(coordinates, overview)


def _saw_labels(target: str, n_unlabelled: int) -> Finding:
    others = f" The {n_unlabelled:,} rows without one are placed as new." if n_unlabelled else ""
    return Finding(
        code="projection_saw_labels",
        severity="info",
        detail=f"The directions are fitted to these rows' {quoted(target)}, so the classes look "
        f"better parted than they will on new rows.{others} For a score, give a train job this "
        "`projection`.",
        columns=[target],
    )
