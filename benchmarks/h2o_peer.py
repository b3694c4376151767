"""Upload and training beside H2O-3, in a JVM of the benchmark's own on loopback."""

import importlib.util
import os
import re
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import httpx

from benchmarks.measure import Run, duration, heading, row, verdict
from benchmarks.training import UNPRUNED

TARGET = 10
DEPTH = 20
"""H2O's default, which it cannot go far beyond. Our trees get the same limit."""
# By title: our learner, its params, H2O's estimator, its params, and the folds.
WORKLOADS = {
    "Tree, 10 folds": (
        "decision_tree",
        UNPRUNED | {"max_depth": DEPTH},
        "H2ORandomForestEstimator",
        {"ntrees": 1, "mtries": -2, "sample_rate": 1, "max_depth": DEPTH},
        10,
    ),
    "Naive Bayes, 10 folds": ("naive_bayes", {}, "H2ONaiveBayesEstimator", {"laplace": 1}, 10),
    "Forest of 50, 3 folds": (
        "random_forest",
        {"n_trees": 50, "max_depth": DEPTH},
        "H2ORandomForestEstimator",
        {"ntrees": 50, "max_depth": DEPTH, "score_tree_interval": 50},
        3,
    ),
}
LOOPBACK = "127.0.0.1"
POLL_SECONDS = 0.05


def run(run: Run) -> None:
    if importlib.util.find_spec("h2o") is None:
        print("\nInstall `h2o` and Java to measure H2O-3.")
        return
    with _running_h2o() as h2o:
        columns = "Workload", "Ours", "H2O", "Ratio", "Target", "Accuracy: ours, H2O's"
        heading(f"Beside H2O {h2o.__version__}, whose training is timed by its own clock", *columns)
        for name in ("adult", "letter"):
            data = run.data[name]
            path = run.data.write(name, data.text())
            if re.search(run.only, title := f"Upload, `{name}`"):
                load = partial(h2o.import_file, str(path))
                timings = run.medians({"ours": partial(run.service.upload, path), "theirs": load})
                _compare(title, timings["ours"][0], timings["theirs"][0], None, "")
            request = {"dataset_id": run.service.upload(path)["id"], "target": data.target}
            frame = h2o.import_file(str(path))
            frame[data.target] = frame[data.target].asfactor()
            for workload, details in WORKLOADS.items():
                if re.search(run.only, title := f"{workload}, `{name}`"):
                    _train(run, h2o, title, request, frame, *details)


def _train(
    run: Run, h2o: Any, title: str, request: dict[str, Any], frame: Any, *details: Any
) -> None:
    learner, params, estimator, their_params, n_folds = details
    request = request | {
        "learner": {"name": learner, "params": params},
        "evaluation": {"folds": n_folds, "duplicates": "split"},
        "metric": "accuracy",
    }
    their_seconds = []

    def theirs() -> float:
        folds = {"nfolds": n_folds, "fold_assignment": "Stratified", "seed": 0}
        model = getattr(h2o.estimators, estimator)(**their_params, **folds)
        model.train(y=request["target"], training_frame=frame)
        jobs = h2o.api("GET /3/Jobs")["jobs"]
        own = [job["msec"] for job in jobs if job["dest"]["name"] == model.model_id]
        their_seconds.append(max(own) / 1000)
        scores = model.cross_validation_metrics_summary()
        accuracy = {line[0]: line[1] for line in scores.cell_values}["accuracy"]
        h2o.remove(model)
        return float(accuracy)

    ours = partial(run.service.run_job, request)
    ours()  # It may have to compile.
    timings = run.medians({"ours": ours, "theirs": theirs})
    (seconds, job), (_, accuracy) = timings["ours"], timings["theirs"]
    scores = f"{job['summary']['value']:.3f}, {accuracy:.3f}"
    # Its fastest round counts, as the JVM goes on warming.
    _compare(title, seconds, min(their_seconds), TARGET, scores)


def _compare(title: str, ours: float, theirs: float, target: float | None, scores: str) -> None:
    ratio = theirs / ours
    row(title, duration(ours), duration(theirs), f"{ratio:.1f}x", verdict(ratio, target), scores)


@contextmanager
def _running_h2o() -> Iterator[Any]:
    """The `h2o` module, connected to one node that looks for no others and reports to nobody."""
    os.environ["DO_NOT_TRACK"] = "1"
    import h2o
    import h2o.estimators
    from h2o.utils.progressbar import ProgressBar

    # Its client would sleep through the end of quick work, for 0.2 to 5 s.
    ProgressBar.MIN_PROGRESS_CHECK_INTERVAL = POLL_SECONDS
    ProgressBar.MAX_PROGRESS_CHECK_INTERVAL = 10 * POLL_SECONDS
    with socket.create_server((LOOPBACK, 0)) as free:
        port = free.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder:
        nodes, log = Path(folder, "nodes"), Path(folder, "log")
        nodes.write_text(f"{LOOPBACK}:{port}\n")
        command = [
            *("java", "-XX:MaxRAMPercentage=40", "-Dsys.ai.h2o.telemetry.disabled=true"),
            *("-jar", Path(h2o.__file__).parent / "backend/bin/h2o.jar", "-ice_root", folder),
            *("-ip", LOOPBACK, "-web_ip", LOOPBACK, "-port", str(port), "-flatfile", nodes),
            *("-name", Path(folder).name, "-disable_flow", "-no_latest_check"),
        ]
        with (
            log.open("wb") as output,
            subprocess.Popen(command, stdout=output, stderr=output) as jvm,
        ):
            try:
                while "Cloud of size 1 formed" not in log.read_text():
                    if jvm.poll() is not None:
                        raise RuntimeError(log.read_text())
                    time.sleep(POLL_SECONDS)
                url = f"http://{LOOPBACK}:{port}"
                # Its first answer loads many classes, and its own client waits only 3 s for that.
                httpx.get(f"{url}/3/Cloud", timeout=120, trust_env=False).raise_for_status()
                h2o.connect(url=url, verbose=False, strict_version_check=False, telemetry=False)
                h2o.no_progress()
                with h2o.connection():
                    yield h2o
            finally:
                jvm.kill()
