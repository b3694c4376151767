"""Records a database and its answers, for later releases to be held to.

Run `python -m tests.formats.record NAME` once for each new schema or model format.
"""

import json
import lzma
import signal
import sys
import tempfile
from pathlib import Path

import polars as pl

from foldwise.ml.learners import LEARNERS
from tests.calls import answer, train, upload
from tests.servers import Processes
from tests.tables import mixed_table

TABLE = mixed_table(60).with_columns(
    id=pl.format("row-{}", pl.int_range(60)),
    day=pl.date(2024, 1, 1) + pl.duration(days=pl.col("rooms") * 40 + pl.int_range(60) % 7),
)
OPTIONS = {
    "random_forest": {"n_trees": 3, "oblique": True, "categorical_split": "multiway"},
    "naive_bayes": {"numeric": "discretized"},
}
FOLDS = {"folds": 2}
EVERY_STEP = {
    "selection": {"method": "filter", "criterion": "gini", "k": 3},
    "projection": {"method": "kernel_pca", "components": 2},
    "class_costs": {"yes": 3},
}


def calls(client):
    """Fill the service, and give the (method, path, JSON body) of each call to record."""
    dataset = upload(client, TABLE.write_csv(separator=";", decimal_comma=True))
    yield from (("GET", f"/v1/datasets/{dataset['id']}{end}", None) for end in ("", "/rows"))
    rows = {"rows": json.loads(TABLE[:8].write_json())}
    for name in [*LEARNERS, "naive_bayes"]:
        learner = {"name": name, "params": OPTIONS.pop(name, {})}
        job = train(client, dataset, "y", learner, evaluation=FOLDS, keep_columns=["day"])
        for end in ("", "/metrics", "/confusion-matrix", "/predictions", "/findings"):
            yield "GET", f"/v1/jobs/{job['id']}{end}", None
        yield from (
            ("GET", f"/v1/models/{job['model_id']}{end}", None) for end in ("", "/structure")
        )
        yield "POST", f"/v1/models/{job['model_id']}/predict", rows
    learner = {"name": "decision_tree", "grid": {"max_depth": [1, 2]}}
    sweep = train(client, dataset, "y", learner, kind="sweep", evaluation=FOLDS)
    yield "GET", f"/v1/jobs/{sweep['id']}/candidates", None
    yield from _later_kinds(client, dataset, rows)


def _later_kinds(client, dataset, rows):
    """A model with every step, its alias, and the jobs that train none."""
    job = train(client, dataset, "y", "knn", evaluation=FOLDS, **EVERY_STEP)
    answer(client.put("/v1/aliases/live", json={"model_id": job["model_id"]}))
    yield "GET", "/v1/aliases/live/history", None
    yield "POST", "/v1/models/live/predict", rows
    for fields, end in [
        ({"kind": "predict", "model_id": "live"}, "predictions"),
        ({"kind": "compare", "target": "y", "evaluation": FOLDS}, "comparison"),
        ({"kind": "cluster", "clusters": 2}, "rows"),
        ({"kind": "project", "projection": EVERY_STEP["projection"]}, "rows"),
    ]:
        request = {"dataset_id": dataset["id"], **fields}
        job = answer(client.post("/v1/jobs?wait=300", json=request))
        yield from (("GET", f"/v1/jobs/{job['id']}{path}", None) for path in ("", f"/{end}"))


def record(name):
    with tempfile.TemporaryDirectory() as folder:
        database = Path(folder, "foldwise.db")
        with Processes(folder, f"sqlite:///{database}") as processes:
            server = processes.serve()
            answers = [
                [method, path, body, answer(server.client.request(method, path, json=body))]
                for method, path, body in calls(server.client)
            ]
            server.send_signal(signal.SIGTERM)
            server.exit_code()
        stem = Path(__file__).with_name(name)
        stem.with_suffix(".db.xz").write_bytes(lzma.compress(database.read_bytes()))
        stem.with_suffix(".json.xz").write_bytes(lzma.compress(json.dumps(answers).encode()))


if __name__ == "__main__":
    record(sys.argv[1])
