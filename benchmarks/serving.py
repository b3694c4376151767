"""Predicting `adult`: under load beside ONNX Runtime, beside jobs, and one call at a time."""

import importlib.util
import io
import json
import os
import pickle
import shutil
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
import polars as pl

from benchmarks import onnx_route, peers
from benchmarks.equals import fit_equal
from benchmarks.measure import Run, duration, heading, row, verdict
from benchmarks.service import Service, running_server
from benchmarks.training import UNPRUNED
from benchmarks.wrk import Load, apply_load

SECONDS = 4
SIZES = (1, 1000)
PARAMS = {"decision_tree": UNPRUNED}
TARGETS = {"decision_tree": {1: 2, 1000: 3}, "random_forest": {1: 1.5, 1000: 3}}
MOST_SLOWDOWN = 5
# Kernel methods take minutes to train on all of `adult`.
TRAINING_ROWS = {"svm": 10_000, "kernel_discriminant": 3_000}


class Adult:
    """The table, and models of it, each trained once."""

    def __init__(self, run: Run) -> None:
        self._service, self._data = run.service, run.data
        self.target = run.data["adult"].target
        self.table = run.data["adult"].frame()
        self._paths: dict[str, str] = {}

    def training_rows(self, learner: str) -> pl.DataFrame:
        return self.table[: TRAINING_ROWS.get(learner)]

    def request(self, learner: str) -> dict[str, Any]:
        file = self._data.write(learner, self.training_rows(learner).write_csv().encode())
        return {
            "dataset_id": self._service.upload(file)["id"],
            "target": self.target,
            "learner": {"name": learner, "params": PARAMS.get(learner, {})},
        }

    def model_path(self, learner: str) -> str:
        if learner not in self._paths:
            job = self._service.run_job(self.request(learner) | {"evaluation": {"method": "none"}})
            self._paths[learner] = f"/v1/models/{job['model_id']}"
        return self._paths[learner]

    def body(self, n_rows: int) -> bytes:
        return json.dumps({"rows": self.table[-n_rows:].drop(self.target).to_dicts()}).encode()

    def load(self, learner: str, n_rows: int) -> Load:
        path = f"{self.model_path(learner)}/predict"
        return apply_load(self._service, path, self.body(n_rows), SECONDS)


def run(run: Run) -> None:
    adult = Adult(run)
    if shutil.which("wrk"):
        _throughput(run, adult)
        _latency(run, adult)
    else:
        print("\nInstall `wrk` to measure predicting under load.")
    _single_calls(run, adult)


def _throughput(run: Run, adult: Adult) -> None:
    columns = "Model", "Rows", "Foldwise", "CPU each", "ONNX route", "CPU each", "Ratio", "Target"
    heading("Predict: requests a second, `wrk -t1 -c8`", *columns)
    has_peer = all(map(importlib.util.find_spec, ("onnxruntime", "skl2onnx")))
    for learner, targets in TARGETS.items():
        if run.only not in f"throughput {learner}":
            continue
        with _onnx_server(adult, learner) if has_peer else nullcontext() as peer:
            for n_rows, target in targets.items():
                contenders = [partial(adult.load, learner, n_rows)]
                if peer:
                    body = adult.body(n_rows)
                    contenders.append(partial(apply_load, peer, "/predict", body, SECONDS))
                rounds = [[load() for load in contenders] for _ in range(run.repeats)]
                loads = [_median(own) for own in zip(*rounds, strict=True)]
                cells = [
                    cell
                    for load in loads
                    for cell in (f"{load.per_second:,.0f}", duration(load.cpu_seconds))
                ]
                ratio = loads[0].per_second / loads[-1].per_second
                judged = [f"{ratio:.1f}x", verdict(ratio, target)]
                row(f"`{learner}`", f"{n_rows:,}", *cells, *(judged if peer else [""] * 4))
    if not has_peer:
        print("\nInstall `onnxruntime` and `skl2onnx` to measure the peer.")


def _median(loads: tuple[Load, ...]) -> Load:
    return sorted(loads, key=lambda load: load.per_second)[len(loads) // 2]


@contextmanager
def _onnx_server(adult: Adult, learner: str) -> Iterator[Service]:
    estimator = peers.estimators(learner)["scikit-learn"]
    labels = adult.table[adult.target].to_numpy()
    with tempfile.TemporaryDirectory() as folder:
        onnx_route.export(estimator, adult.table.drop(adult.target), labels, Path(folder))
        command = [sys.executable, "-m", onnx_route.__name__, folder]
        with running_server(command, os.environ | {"DO_NOT_TRACK": "1"}) as server:
            yield server


def _latency(run: Run, adult: Adult) -> None:
    heading("Predict: p99 of one row", "Model", "Idle", "While jobs run", "Ratio", "Target")
    for learner in TARGETS:
        if run.only not in f"latency {learner}":
            continue

        def p99(learner: str = learner) -> float:
            return statistics.median(adult.load(learner, 1).p99_seconds for _ in range(run.repeats))

        idle = p99()
        with _cores_filled(run.service, adult.request("random_forest")):
            busy = p99()
        judged = f"{MOST_SLOWDOWN}x at most {'met' if busy <= MOST_SLOWDOWN * idle else 'missed'}"
        row(f"`{learner}`", duration(idle), duration(busy), f"{busy / idle:.1f}x", judged)


@contextmanager
def _cores_filled(service: Service, request: dict[str, Any]) -> Iterator[None]:
    """Both job slots are busy throughout, each with a thread for every core."""
    endless = request | {"evaluation": {"method": "kfold", "repeats": 100}}
    paths = [f"jobs/{service.call('POST', 'jobs', json=endless)['id']}" for _ in range(2)]

    def are_fitting() -> bool:
        jobs = [service.call("GET", path) for path in paths]
        if any(job["status"] not in ("queued", "running") for job in jobs):
            raise RuntimeError(jobs)
        return all(job["progress"]["done"] for job in jobs)

    try:
        while not are_fitting():
            time.sleep(0.2)
        yield
        are_fitting()
    finally:
        for path in paths:
            service.call("POST", f"{path}/cancel")


def _single_calls(run: Run, adult: Adult) -> None:
    raw = "HTTP, JSON", "Pickle, raw frame", "scikit-learn, raw frame"
    heading("Predict: one call", "Model", "Rows", *raw, "Ours, coded", "scikit-learn, coded")
    service, as_json = run.service, {"Content-Type": "application/json"}
    frame = pd.read_csv(io.StringIO(adult.table.write_csv()))
    labels = frame.pop(adult.target)
    for learner in [item["name"] for item in service.call("GET", "learners")["items"]]:
        if run.only not in f"call {learner}":
            continue
        path = adult.model_path(learner)
        model = pickle.loads(service.client.get(f"{path}/pickle").content)
        n_trained = len(adult.training_rows(learner))
        equal = fit_equal(learner, frame[:n_trained], labels[:n_trained])
        for n_rows in SIZES:
            rows, body = frame[-n_rows:], adult.body(n_rows)
            with service.connect() as sender:
                contenders = {
                    "http": partial(service.post, sender, f"{path}/predict", body, as_json),
                    "pickle": partial(model.predict_proba, rows),
                    "equal": partial(equal.predict_proba, rows),
                    "ours, coded": partial(model.predict_values, model.reader.read(rows)[0]),
                    "equal, coded": partial(equal[-1].predict_proba, equal[0].transform(rows)),
                }
                cells = [duration(seconds) for seconds, _ in run.medians(contenders).values()]
            row(f"`{learner}`", f"{n_rows:,}", *cells)
