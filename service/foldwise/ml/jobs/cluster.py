"""A cluster job: kernel k-means over all rows."""

import numpy as np

from foldwise.contract.kernels import refuse_idle_constants
from foldwise.contract.limits import Limits
from foldwise.contract.mapping import Cluster, ClusterJob, Clusters
from foldwise.errors import InvalidInput
from foldwise.ml.jobs.mapping import Rows, load_rows, plan_mapping
from foldwise.ml.jobs.outcome import Outcome
from foldwise.ml.jobs.placements import NO_LABEL
from foldwise.ml.jobs.plan import Advance, Plan, Sources
from foldwise.ml.kernels.kmeans import Clustering, find_clusters
from foldwise.ml.threads import Threads


def plan_clustering(request: ClusterJob, sources: Sources, limits: Limits) -> Plan:
    refuse_idle_constants([request])
    if request.clusters > sources.table.n_rows:
        raise InvalidInput(
            "too_many_clusters",
            f"`clusters` is {request.clusters:,}, and the dataset has {sources.table.n_rows:,} "
            "rows. Lower it.",
        )
    filled, _, found = plan_mapping(request, sources.table, limits)
    return Plan(filled, 1, found)


def run_clustering(
    request: ClusterJob, sources: Sources, threads: Threads, advance: Advance
) -> Outcome:
    rows = load_rows(request, sources.table)
    found = find_clusters(rows.sample, request, threads)
    advance(1)
    overview = Clusters(
        n_rows=len(found.labels),
        classes=rows.classes,
        n_landmarks=found.n_landmarks,
        clusters=[_describe(cluster, found, rows) for cluster in range(found.labels.max() + 1)],
        inertia=found.inertia,
        total_inertia=found.total_inertia,
    )
    return rows.outcome(found.labels[:, None], overview)


def _describe(cluster: int, found: Clustering, rows: Rows) -> Cluster:
    members = np.flatnonzero(found.labels == cluster)
    labels, counts = rows.labels[members], None
    if rows.classes is not None:
        counts = np.bincount(labels[labels != NO_LABEL], minlength=len(rows.classes)).tolist()
    central = int(members[found.distances[members].argmin()])
    return Cluster(cluster=cluster, size=len(members), central_row=central, counts=counts)
