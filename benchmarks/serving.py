"""One predict call, over HTTP and through the pickle, beside scikit-learn in process."""

import io
import json
import pickle
from functools import partial

import pandas as pd

from benchmarks import peers
from benchmarks.measure import Run, duration, heading, row
from benchmarks.training import UNPRUNED

LEARNERS = {"decision_tree": UNPRUNED, "random_forest": {}, "naive_bayes": {}, "covering_rules": {}}


def run(run: Run) -> None:
    columns = (
        "Model of `adult`",
        "Rows",
        "HTTP, JSON",
        "Pickle, raw frame",
        "scikit-learn, coded array",
    )
    heading("Predict: one call", *columns)
    service, data = run.service, run.data["adult"]
    dataset_id = service.upload(data.path)["id"]
    frame, (values, labels) = pd.read_csv(io.BytesIO(data.text())), data.arrays()
    for name, params in LEARNERS.items():
        if run.only not in name:
            continue
        request = {
            "dataset_id": dataset_id,
            "target": data.target,
            "evaluation": {"method": "none"},
        }
        job = service.run_job(request | {"learner": {"name": name, "params": params}})
        path = f"/v1/models/{job['model_id']}"
        model = pickle.loads(service.client.get(f"{path}/pickle").content)
        peer = None
        if name != "covering_rules":
            peer = peers.estimators(name)["scikit-learn"].fit(values, labels)
        for n_rows in (1, 1000, len(frame)):
            body = json.dumps({"rows": json.loads(frame[:n_rows].to_json(orient="records"))})
            headers = {"Content-Type": "application/json"}
            post = partial(service.client.post, f"{path}/predict", content=body, headers=headers)
            contenders = {
                "http": lambda post=post: post().raise_for_status(),
                "pickle": partial(model.predict_proba, frame[:n_rows]),
            }
            if peer is not None:
                contenders["peer"] = partial(peer.predict_proba, values[:n_rows])
            cells = [duration(seconds) for seconds, _ in run.medians(contenders).values()]
            row(f"`{name}`", f"{n_rows:,}", *cells, *[""] * (peer is None))
