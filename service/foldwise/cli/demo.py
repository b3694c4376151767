"""The demo: a client of the service that has just started."""

from typing import Any

import httpx
from rich.console import Console
from rich.table import Table

from foldwise.operations.examples import bundled_csv
from foldwise.settings import Settings

_SHOWN = ("accuracy", "balanced_accuracy", "precision", "recall", "roc_auc")


def run_demo(settings: Settings, url: str) -> None:
    """Cross-validate a forest on a real data set, and print the result and where to go next."""
    console = Console(highlight=False, markup=False)
    key = settings.api_key
    headers = {"Authorization": f"Bearer {key.get_secret_value()}"} if key else {}
    with httpx.Client(base_url=url, headers=headers, timeout=None, trust_env=False) as client:

        def call(method: str, path: str, **options: Any) -> Any:
            return client.request(method, path, **options).raise_for_status().json()

        file = ("breast-cancer.csv", bundled_csv("breast_cancer", "diagnosis"))
        dataset = call("POST", "/v1/datasets", files={"file": file})
        console.print(
            f"\nUploaded the Wisconsin breast cancer data (Wolberg, Street and Mangasarian): "
            f"{dataset['n_rows']} rows, {len(dataset['columns'])} columns.\nCross-validating a "
            "random forest. The first job after an install also compiles it."
        )
        request = {
            "dataset_id": dataset["id"],
            "target": "diagnosis",
            "positive_label": "malignant",
            "learner": {"name": "random_forest"},
        }
        job = call("POST", "/v1/jobs", json=request, params={"wait": 3600})
        if job["status"] != "succeeded":
            console.print(f"The job is {job['status']}. {(job['error'] or {}).get('detail', '')}")
            return
        path = f"/v1/jobs/{job['id']}"
        console.print("", _scores(call("GET", f"{path}/metrics")), sep="\n")
        console.print("", _matrix(call("GET", f"{path}/confusion-matrix")), sep="\n")
    links = {
        "Metrics": f"{path}/metrics",
        "ROC": f"{path}/roc",
        "Model": f"/v1/models/{job['model_id']}",
        "Swagger UI": "/docs",
    }
    lines = [f"{name:<12}{url}{link}" for name, link in links.items()]
    console.print("", *lines, "", "Still serving. Ctrl-C stops it.", sep="\n", soft_wrap=True)


def _scores(metrics: Any) -> Table:
    table = Table(f"{len(metrics['folds'])} folds", "test", "± std", "training", "baseline")
    for name in _SHOWN:
        test, train, baseline = (metrics[part][name] for part in ("test", "train", "baseline"))
        values = test["value"], test["std"], train["value"], baseline["value"]
        table.add_row(name, *(f"{value:.3f}" for value in values))
    return table


def _matrix(matrix: Any) -> Table:
    table = Table("actual", *(f"predicted {label}" for label in matrix["classes"]))
    for label, counts in zip(matrix["classes"], matrix["counts"], strict=True):
        table.add_row(label, *map(str, counts))
    return table
