"""Training and predicting through HTTP, the client, the command line and the pickle."""

import os
import pickle
import subprocess
import sys
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any

import pandas as pd

import foldwise
from benchmarks.matrix import script
from benchmarks.matrix.cell import Cell, Work
from benchmarks.matrix.fitting import TREE
from benchmarks.matrix.tables import TALL, Table, Tables
from benchmarks.service import program

TRAINED_ON, PREDICTED = TALL.capped(10_000), TALL.capped(100_000)


def cells(tables: Tables) -> Iterator[Cell]:
    """a tree from a raw table, where training is the upload, 10 folds and the final fit"""
    service = tables.service
    url, key = str(service.client.base_url), service.authorization.removeprefix("Bearer ")
    environment = os.environ | {"FOLDWISE_URL": url, "FOLDWISE_API_KEY": key}

    def path(table: Table) -> Path:
        return tables.data(table).path

    def command(*words: Any) -> Work:
        return partial(subprocess.run, words, env=environment, capture_output=True, check=True)

    @cache
    def model_id() -> str:
        return tables.run_job({"learner": TREE}, TRAINED_ON)["model_id"]

    @cache
    def their_model() -> Any:
        return script.train(path(TRAINED_ON))

    def client() -> Any:
        return foldwise.Client(url, api_key=key)

    def train_by_http(table: Table) -> Work:
        file, fields = path(table), {"target": "y", "learner": TREE}
        return lambda: service.run_job(fields | {"dataset_id": service.upload(file)["id"]})

    def train_by_client(table: Table) -> Work:
        file, caller = path(table), client()
        return lambda: caller.train(caller.upload(file), "y", TREE["name"], params=TREE["params"])

    def train_by_command(table: Table) -> Work:
        params = [f"--param={name}={value}" for name, value in TREE["params"].items()]
        return command(
            program(), "train", path(table), "--target=y", "--learner", TREE["name"], *params
        )

    def predict_by_http(table: Table) -> Work:
        route, body = f"/v1/models/{model_id()}/predict", path(table).read_bytes()
        return lambda: service.client.post(route, content=body).raise_for_status()

    def predict_by_client(table: Table) -> Work:
        return partial(client().predict, model_id(), pd.read_csv(path(table)))

    def predict_by_command(table: Table) -> Work:
        return command(program(), "predict", path(table), "--model", model_id())

    def predict_by_pickle(table: Table) -> Work:
        return partial(
            pickle.loads(client().pickle(model_id())).predict_proba, pd.read_csv(path(table))
        )

    def their_training(table: Table) -> list[Work]:
        return [partial(script.train, path(table))]

    def their_file(table: Table) -> list[Work]:
        model, file = their_model(), path(table)
        return [lambda: model.predict_proba(pd.read_csv(file))]

    def their_frame(table: Table) -> list[Work]:
        return [partial(their_model().predict_proba, pd.read_csv(path(table)))]

    def their_script(action: str, table: Table) -> list[Work]:
        saved = tables.folder.write("model", pickle.dumps(their_model()))
        return [command(sys.executable, "-P", script.__file__, action, path(table), saved)]

    within, apart = "pandas and scikit-learn, in process", "A pandas and scikit-learn script"
    yield Cell("Train by HTTP", TRAINED_ON, train_by_http, within, their_training)
    yield Cell("Train by `Client`", TRAINED_ON, train_by_client, within, their_training)
    yield Cell(
        "`foldwise train`", TRAINED_ON, train_by_command, apart, partial(their_script, "train")
    )
    yield Cell("Predict CSV by HTTP", PREDICTED, predict_by_http, within, their_file)
    yield Cell("Predict a frame by `Client`", PREDICTED, predict_by_client, within, their_frame)
    yield Cell(
        "`foldwise predict`", PREDICTED, predict_by_command, apart, partial(their_script, "predict")
    )
    yield Cell("Predict a frame by the pickle", TALL, predict_by_pickle, within, their_frame)
