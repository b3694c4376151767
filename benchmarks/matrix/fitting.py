"""A baseline's resampling and final fit, in each way that it can fill the cores."""

import os
from functools import partial
from typing import Any

import numpy as np
from joblib import Parallel, delayed
from sklearn.base import clone
from sklearn.model_selection import StratifiedKFold, StratifiedShuffleSplit
from threadpoolctl import ThreadpoolController

from benchmarks import peers
from benchmarks.matrix.cell import Work
from benchmarks.training import UNPRUNED

SPLIT = {"duplicates": "split"}
HOLDOUT = SPLIT | {"method": "holdout"}
TREE = {"name": "decision_tree", "params": UNPRUNED}
LANDMARKS = {"landmarks": 1000}
"""As many as the baseline's Nyström approximation has."""
FINAL_FIT = (slice(None), None)


def holdout() -> Any:
    return StratifiedShuffleSplit(1, train_size=0.7, random_state=0)


def folds(n_folds: int = 10) -> Any:
    return StratifiedKFold(n_folds, shuffle=True, random_state=0)


def ways(estimators: list[Any], data: tuple[Any, Any], splits: list[Any]) -> list[Work]:
    """Each fits every estimator on every split, and gives the best one's accuracy."""
    Parallel(n_jobs=-1)(delayed(folds)() for _ in range(8))  # Start the pool, and its imports.
    libraries = ThreadpoolController()

    def fit(models: list[Any], limit: int | None, **pool: Any) -> float | None:
        tasks = [(model, {}, split, *data) for model in models for split in splits]
        with libraries.limit(limits=limit):
            scores = Parallel(**pool)(delayed(peers.fit_and_score)(*task) for task in tasks)
        scores = [score for score in scores if score is not None]
        return float(np.reshape(scores, (len(models), -1)).mean(axis=1).max()) if scores else None

    pools = [partial(fit, estimators, 1, n_jobs=-1, prefer=one) for one in ("threads", "processes")]
    if all(map(_has_own_threads, estimators)):
        threaded = [clone(one).set_params(n_jobs=os.cpu_count()) for one in estimators]
        return [partial(fit, threaded, None), *pools]
    return [*pools, partial(fit, estimators, None)]


def _has_own_threads(estimator: Any) -> bool:
    return not {"n_estimators", "n_neighbors"}.isdisjoint(estimator.get_params(deep=False))
