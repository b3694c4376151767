"""Every way to evaluate, and every step around a learner."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from sklearn import model_selection as splitters
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.calibration import CalibratedClassifierCV
from sklearn.decomposition import KernelPCA
from sklearn.feature_selection import SelectFromModel, SelectKBest, f_classif
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks import peers
from benchmarks.matrix import fitting
from benchmarks.matrix.cell import Cell, Work
from benchmarks.matrix.fitting import SPLIT, TREE
from benchmarks.matrix.tables import MIDDLING, TWO_CLASSES, Table, Tables
from benchmarks.training import DEPTHS

N_BOOTSTRAPS = 20
_COLUMN_FIELDS = ("group_by", "order_by", "fold_by")


def evaluations(tables: Tables) -> Iterator[Cell]:
    """an unpruned tree, and the final fit"""
    repeated = splitters.RepeatedStratifiedKFold(n_splits=5, n_repeats=3, random_state=0)
    methods = {
        "10 folds": (SPLIT, fitting.folds().split),
        "5 folds, 3 times": (SPLIT | {"folds": 5, "repeats": 3}, repeated.split),
        "10 folds of groups": (SPLIT | {"group_by": "c3"}, splitters.GroupKFold(10).split),
        "Holdout": (fitting.HOLDOUT, fitting.holdout().split),
        "Leave-one-out": (SPLIT | {"method": "leave_one_out"}, splitters.LeaveOneOut().split),
        f"{N_BOOTSTRAPS} bootstraps": (
            SPLIT | {"method": "bootstrap", "repeats": N_BOOTSTRAPS},
            _bootstraps,
        ),
        "Time order": ({"method": "time", "order_by": "x7"}, _in_time_order),
        "By column": ({"method": "column", "fold_by": "c1"}, splitters.LeaveOneGroupOut().split),
        "None": ({"method": "none"}, lambda *_: []),
    }
    for what, (evaluation, split) in methods.items():
        yield Cell(
            what,
            MIDDLING.capped(300) if what == "Leave-one-out" else MIDDLING,
            partial(tables.job, {"learner": TREE, "evaluation": evaluation}),
            "scikit-learn",
            partial(_resampled, tables, evaluation, split),
        )

    def on_test_set(table: Table) -> Work:
        evaluation = {"method": "test_set", "dataset_id": tables.dataset_id(table.capped(1000))}
        return tables.job({"learner": TREE, "evaluation": evaluation}, table)

    one_fit = partial(_resampled, tables, {}, lambda *_: [(slice(None), slice(1000))], final=False)
    yield Cell("Test set of 1,000 training rows", MIDDLING, on_test_set, "scikit-learn", one_fit)


def _resampled(
    tables: Tables, evaluation: dict[str, Any], split: Callable, table: Table, final: bool = True
) -> list[Work]:
    named = [evaluation[field] for field in _COLUMN_FIELDS if field in evaluation]
    data = tables.data(table)
    arrays = replace(data, left_out=named).arrays()
    splits = list(split(*arrays, *(data.frame()[name].to_numpy() for name in named)))
    splits = [fitting.FINAL_FIT, *splits] if final else splits
    return fitting.ways([peers.plain("decision_tree")], arrays, splits)


def _bootstraps(values: Any, _labels: Any) -> list[Any]:
    rows = np.arange(len(values))
    draws = np.random.default_rng(0).choice(rows, (N_BOOTSTRAPS, len(rows)))
    return [(drawn, np.setdiff1d(rows, drawn)) for drawn in draws]


def _in_time_order(values: Any, _labels: Any, times: Any) -> list[Any]:
    order = np.argsort(times)
    return [(order[old], order[new]) for old, new in splitters.TimeSeriesSplit().split(values)]


def steps(tables: Tables) -> Iterator[Cell]:
    """around an unpruned tree, over 5 folds (a holdout for a projection) and the final fit"""
    tree, inner = peers.plain("decision_tree"), fitting.folds(3)
    calibrated = partial(CalibratedClassifierCV, tree, cv=inner, ensemble=False)

    def after(*front: Any) -> Any:
        return make_pipeline(*front, tree)

    def selection(method: str, **options: Any) -> dict[str, Any]:
        return {"selection": {"method": method, **options}}

    def projection(method: str, **options: Any) -> dict[str, Any]:
        return {"projection": {"method": method, **options}, "evaluation": fitting.HOLDOUT}

    pca = KernelPCA(2, kernel="rbf")
    choices = {
        **{
            f"Filter by {name}": (selection("filter", criterion=name), after(SelectKBest(k=10)))
            for name in ("fisher", "gini", "entropy")
        },
        "Greedy wrapper": (selection("wrapper"), after(_Wrapper(greedy=True))),
        "Random wrapper": (selection("wrapper", strategy="random"), after(_Wrapper(greedy=False))),
        "Embedded selection": (
            selection("embedded"),
            after(SelectFromModel(tree, threshold=1e-12)),
        ),
        "Kernel PCA": (projection("kernel_pca"), after(StandardScaler(), pca)),
        "Kernel discriminant": (
            projection("kernel_discriminant", **fitting.LANDMARKS),
            after(StandardScaler(), peers.plain("kernel_discriminant")),
        ),
        "Class weights": (
            {"class_weight": "balanced"},
            peers.plain("decision_tree").set_params(class_weight="balanced"),
        ),
        "Sigmoid calibration": ({"calibration": "sigmoid"}, calibrated(method="sigmoid")),
        "Isotonic calibration": ({"calibration": "isotonic"}, calibrated(method="isotonic")),
        "Costs": ({"class_costs": {"1": 5}}, calibrated(method="isotonic")),
        "Tuned threshold": (
            {"threshold": "tune"},
            splitters.TunedThresholdClassifierCV(tree, cv=inner, scoring="accuracy"),
        ),
        "Nested tuning of 10 depths": (
            {"learner": TREE | {"grid": DEPTHS}},
            splitters.GridSearchCV(tree, DEPTHS, cv=inner),
        ),
    }
    for what, (fields, estimator) in choices.items():
        common = {"learner": TREE, "evaluation": SPLIT | {"folds": 5}, "metric": "accuracy"}
        is_projected = "projection" in fields
        yield Cell(
            what,
            TWO_CLASSES.capped(2000) if is_projected else TWO_CLASSES,
            partial(tables.job, common | fields),
            "scikit-learn",
            partial(
                _around, tables, estimator, fitting.holdout() if is_projected else fitting.folds(5)
            ),
        )


def _around(tables: Tables, estimator: Any, splitter: Any, table: Table) -> list[Work]:
    arrays = tables.data(table).arrays()
    first, second, third = fitting.ways(
        [estimator], arrays, [fitting.FINAL_FIT, *splitter.split(*arrays)]
    )
    return [second, first, third]  # Meta-estimators hold the GIL, so processes come first.


class _Wrapper(TransformerMixin, BaseEstimator):
    """Our search over scikit-learn's tree. `SequentialFeatureSelector` would fit far more."""

    def __init__(self, greedy: bool = True) -> None:
        self.greedy = greedy

    def fit(self, values: Any, labels: Any) -> _Wrapper:
        order = np.random.default_rng(0).permutation(values.shape[1])
        if self.greedy:
            order = np.argsort(-f_classif(values, labels)[0])
        tree, splits = peers.plain("decision_tree"), list(fitting.folds(3).split(values, labels))
        self.kept_, best, n_failures = [], 0, 0
        for column in order:
            tried = values[:, [*self.kept_, column]]
            score = sum(peers.fit_and_score(tree, {}, split, tried, labels) for split in splits)
            if score > best:
                self.kept_, best, n_failures = [*self.kept_, column], score, 0
            elif (n_failures := n_failures + 1) == 5:
                break
        return self

    def transform(self, values: Any) -> Any:
        return values[:, self.kept_]
