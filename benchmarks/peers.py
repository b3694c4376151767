"""The peers, with every advantage: in process, data loaded, pool warm, accuracy only."""

import itertools
import re
import subprocess
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from joblib import Parallel, delayed
from sklearn.base import clone
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import PredefinedSplit, cross_validate
from sklearn.naive_bayes import GaussianNB
from sklearn.tree import DecisionTreeClassifier

Contenders = dict[str, Callable[[], float]]


def estimators(learner: str) -> dict[str, Any]:
    """By the peer's name. scikit-learn-intelex takes part if it is installed."""
    if learner == "naive_bayes":
        return {"scikit-learn": GaussianNB()}
    if learner == "decision_tree":
        return {"scikit-learn": DecisionTreeClassifier(random_state=0)}
    found = {"scikit-learn": RandomForestClassifier(random_state=0)}
    try:
        from sklearnex.ensemble import RandomForestClassifier as IntelForest
    except ImportError:
        return found
    return found | {"intelex": IntelForest(random_state=0, n_jobs=-1)}


def cross_validators(
    name: str, estimator: Any, grid: dict[str, list[Any]], data: tuple[Any, Any], folds: np.ndarray
) -> Contenders:
    """Each way to fill the cores, of which the fastest counts. With no grid, the final fit too."""
    splits = list(PredefinedSplit(folds).split())
    points = [dict(zip(grid, values, strict=True)) for values in itertools.product(*grid.values())]
    renamed = [{_NAMES.get(key, key): value for key, value in one.items()} for one in points]
    tasks = [(params, split) for params in renamed for split in splits]
    if not grid:
        tasks.insert(0, ({}, (slice(None), None)))

    def run(**pool: Any) -> float:
        scores = Parallel(**pool)(delayed(_fit)(estimator, *task, *data) for task in tasks)
        scores = [score for score in scores if score is not None]
        return np.reshape(scores, (len(points), -1)).mean(axis=1).max()

    def plainly() -> float:
        estimator.fit(*data)
        return cross_validate(estimator, *data, cv=splits)["test_score"].mean()

    if data[0].size < 5_000 and not grid:  # Any pool is slower on so little.
        return {f"{name}, `cross_validate`": plainly}
    ways = {"its own threads": {"n_jobs": 1}}
    if name != "intelex":
        ways = {"threads": {"n_jobs": -1, "prefer": "threads"}, "processes": {"n_jobs": -1}}
    return {f"{name}, {way}": partial(run, **pool) for way, pool in ways.items()}


_NAMES = {"n_trees": "n_estimators"}


def _fit(estimator: Any, params: dict[str, Any], split: Any, values: Any, labels: Any) -> Any:
    train, test = split
    model = clone(estimator).set_params(**params).fit(values[train], labels[train])
    return None if test is None else (model.predict(values[test]) == labels[test]).mean()


def jrip(jar: Path, arff: Path) -> tuple[float, float]:
    """Seconds for ten folds and the final fit by Weka's own clock, and its accuracy."""
    command = ["java", "-cp", str(jar), "weka.classifiers.rules.JRip", "-t", str(arff), "-v"]
    report = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    seconds = re.findall(
        r"Time taken to (?:build model|perform cross-validation): ([\d.]+)", report
    )
    if len(seconds) != 2:
        raise RuntimeError("This Weka does not time its cross-validation. Use 3.8 or later.")
    correct = re.findall(r"Correctly Classified Instances\s+\d+\s+([\d.]+)", report)[-1]
    return sum(map(float, seconds)), float(correct) / 100
