"""The ids that the API's examples use, so that they work as they stand.

`ds_example` is Fisher's iris, which is built in. The others stand for the newest job of each
kind, and the newest model, that the caller's workspace has made from it.
"""

import csv
import io

from sqlalchemy import Connection, Table, select

from foldwise.errors import NotFound

DATASET_ID = "ds_example"
JOB_ID = "job_example"
SWEEP_ID = "job_sweep_example"
COMPARE_ID = "job_compare_example"
CLUSTER_ID = "job_cluster_example"
PROJECT_ID = "job_project_example"
MODEL_ID = "mod_example"

_KINDS = {
    JOB_ID: "train",
    SWEEP_ID: "sweep",
    COMPARE_ID: "compare",
    CLUSTER_ID: "cluster",
    PROJECT_ID: "project",
}
_STAND_INS = {"jobs": tuple(_KINDS), "models": (MODEL_ID,)}


def bundled_csv(name: str, target: str) -> bytes:
    """One of the data sets that scikit-learn ships, such as `iris`, as a file."""
    from sklearn import datasets  # Takes over a second, so only on demand.

    bundle = getattr(datasets, f"load_{name}")()
    text = io.StringIO()
    writer = csv.writer(text)
    names = [feature.removesuffix(" (cm)").replace(" ", "_") for feature in bundle.feature_names]
    writer.writerow([*names, target])
    for row, label in zip(bundle.data.tolist(), bundle.target_names[bundle.target], strict=True):
        writer.writerow([*row, label])
    return text.getvalue().encode()


def resolve(connection: Connection, workspace: str, table: Table, record_id: str) -> str:
    """The id of the job or model that `record_id` stands for."""
    if record_id not in _STAND_INS[table.name]:
        return record_id
    query = select(table.c.id).where(
        table.c.workspace == workspace, table.c.dataset_id == DATASET_ID
    )
    if "kind" in table.c:
        query = query.where(table.c.kind == _KINDS[record_id])
    newest: str | None = connection.scalar(query.order_by(table.c.position.desc()).limit(1))
    if newest is None:
        raise NotFound(
            f"{table.name.removesuffix('s')}_not_found",
            f"{record_id} stands for the newest one made from {DATASET_ID}, and there is none "
            "yet. Run the examples of POST /v1/jobs first.",
        )
    return newest
