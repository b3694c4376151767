"""A client that does what the manual asks of one: it repeats a call until it has an answer."""

import hashlib
import io
import json
import secrets
import time
from collections import Counter

import httpx
import numpy as np
import polars as pl

from tests.calls import answer
from tests.servers import PATIENCE
from tests.tables import features, mixed_table

_LEARNERS = [
    ({"name": "random_forest"}, {"folds": 10}),
    ({"name": "random_forest", "params": {"n_trees": 30}}, {"folds": 10, "repeats": 3}),
    ({"name": "random_forest", "params": {"n_trees": 400}}, {"folds": 2}),  # Of several chunks.
    ({"name": "decision_tree", "grid": {"max_depth": [2, 4, 8]}}, {"folds": 10, "repeats": 3}),
]


class Caller:
    def __init__(self, deployment):
        self._deployment = deployment
        self._http = httpx.Client(timeout=PATIENCE, trust_env=False)
        self.statuses = Counter()
        self.complaints = []

    def close(self):
        self._http.close()

    def call(self, method, path, **options):
        headers = {"Idempotency-Key": secrets.token_hex()} if method == "POST" else {}
        deadline = time.monotonic() + PATIENCE
        while time.monotonic() < deadline:
            url = self._deployment.api.client.base_url.join(f"/v1/{path}")
            try:
                response = self._http.request(method, url, headers=headers, **options)
            except httpx.TransportError:
                self.statuses["no answer"] += 1
            else:
                self.statuses[response.status_code] += 1
                if response.status_code not in (409, 503) or "retry-after" not in response.headers:
                    if not response.is_server_error:
                        return response
                    self.complaints.append(f"{method} {path} gave {response.text}")
            time.sleep(0.2)
        raise AssertionError(f"{method} {path} was never answered.")

    def recipes(self, count):
        """Different requests for jobs of some tenths of a second."""
        table = mixed_table(2_000, labels=("a", "b", "c")).write_csv()
        dataset = answer(self.call("POST", "datasets", content=table), 201)
        common = {"dataset_id": dataset["id"], "target": "y"}
        return [
            common | {"learner": learner, "evaluation": evaluation, "seed": seed}
            for seed, (learner, evaluation) in zip(range(count), _LEARNERS * count, strict=False)
        ]

    def submit(self, recipe, wait=0):
        return (
            self.call("POST", "jobs", json=recipe, params={"wait": wait}).raise_for_status().json()
        )

    def everything(self, noun):
        return answer(self.call("GET", noun, params={"limit": 10_000}))["items"]

    def upload_and_delete(self, seed):
        """A table of several chunks, so that a fault can come between two."""
        file = io.BytesIO()
        pl.DataFrame(np.random.default_rng(seed).random((300_000, 4))).write_parquet(file)
        dataset = answer(self.call("POST", "datasets", content=file.getvalue()), 201)
        # A repeat finds that the first call has deleted it.
        assert self.call("DELETE", f"datasets/{dataset['id']}").status_code in (204, 404)

    def numbers(self, job):
        """A digest of its metrics, its predictions and what its model predicts."""
        path = f"jobs/{job['id']}"
        metrics = json.loads(self.call("GET", f"{path}/metrics").content, object_hook=_untimed)
        stored = self.call("GET", f"{path}/predictions", params={"format": "csv"})
        rows = {"rows": features(mixed_table(20, seed=1))}
        served = answer(self.call("POST", f"models/{job['model_id']}/predict", json=rows))
        whole = [metrics["test"], metrics, stored.raise_for_status().text, served["probabilities"]]
        return hashlib.sha256(json.dumps(whole).encode()).hexdigest()


def _untimed(document):
    return {name: value for name, value in document.items() if not name.endswith("seconds")}
