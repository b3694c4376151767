"""Every kind of job but `train`, which the other axes run."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from sklearn.base import clone
from sklearn.cluster import KMeans
from sklearn.decomposition import KernelPCA
from sklearn.kernel_approximation import Nystroem
from sklearn.model_selection import StratifiedShuffleSplit
from sklearn.pipeline import make_pipeline

from benchmarks import peers
from benchmarks.matrix import fitting
from benchmarks.matrix.cell import Cell, Work
from benchmarks.matrix.fitting import SPLIT, TREE
from benchmarks.matrix.tables import MANY_CLASSES, MIDDLING, TALL, TWO_CLASSES, WIDE, Table, Tables
from benchmarks.training import DEPTHS

FRACTIONS = [0.2, 0.5, 0.8]
RIVALS = [TREE, {"name": "naive_bayes"}]
TRAINED_ON = TALL.capped(5000)
"""Fewer than any table that the models are scored on, which leaves rows that they never saw."""


def cells(tables: Tables) -> Iterator[Cell]:
    """over 5 folds where there are any"""
    yield from _experiments(tables)
    yield from _applications(tables)
    yield from _mappings(tables)


def _experiments(tables: Tables) -> Iterator[Cell]:
    tree, five = peers.plain("decision_tree"), {"evaluation": SPLIT | {"folds": 5}}
    thrice = {"evaluation": fitting.HOLDOUT | {"repeats": 3}}

    def fits(estimators: list[Any], splitters: list[Any], final: list[Any], table: Table) -> Any:
        arrays = tables.data(table).arrays()
        splits = [split for splitter in splitters for split in splitter.split(*arrays)]
        return fitting.ways(estimators, arrays, final + splits)

    depths = [clone(tree).set_params(max_depth=depth) for depth in DEPTHS["max_depth"]]
    holdouts = [StratifiedShuffleSplit(3, train_size=one, random_state=0) for one in FRACTIONS]
    rivals = [peers.plain(rival["name"]) for rival in RIVALS]
    for what, fields, theirs in [
        (
            "`sweep` of 10 tree depths",
            five | {"kind": "sweep", "learner": TREE | {"grid": DEPTHS}},
            partial(fits, depths, [fitting.folds(5)], []),
        ),
        (
            "`sweep` of 3 training fractions",
            thrice | {"kind": "sweep", "learner": TREE, "train_fractions": FRACTIONS},
            partial(fits, [tree], holdouts, []),
        ),
        (
            "`compare` a tree and naive Bayes",
            five | {"kind": "compare", "learners": RIVALS},
            partial(fits, rivals, [fitting.folds(5)], [fitting.FINAL_FIT]),
        ),
    ]:
        yield Cell(what, MIDDLING, partial(tables.job, fields), "scikit-learn", theirs)


def _applications(tables: Tables) -> Iterator[Cell]:
    def model_id(learner: dict[str, Any]) -> str:
        fields = {"learner": learner, "evaluation": {"method": "none"}}
        return tables.run_job(fields, TRAINED_ON)["model_id"]

    def predict(table: Table) -> Work:
        return tables.job({"kind": "predict", "model_id": model_id(TREE)}, table)

    def compare(table: Table) -> Work:
        return tables.job({"kind": "compare", "models": list(map(model_id, RIVALS))}, table)

    def score(learners: list[dict[str, Any]], table: Table) -> list[Work]:
        values, labels = tables.data(table).arrays()
        known = values[: TRAINED_ON.n_rows], labels[: TRAINED_ON.n_rows]
        models = [peers.plain(learner["name"]).fit(*known) for learner in learners]
        return [lambda: max(float(model.score(values, labels)) for model in models)]

    baseline = "scikit-learn's `score` of a coded array"
    yield Cell("`predict` by a tree", TALL, predict, baseline, partial(score, [TREE]), False)
    table = TALL.capped(100_000)
    yield Cell("`compare` two models", table, compare, baseline, partial(score, RIVALS), False)


def _mappings(tables: Tables) -> Iterator[Cell]:
    def place(estimators: list[Any], table: Table) -> list[Work]:
        points = tables.data(table).points()
        return [partial(one.fit_transform, *points) for one in estimators]

    def project(method: str, **options: Any) -> dict[str, Any]:
        return {"kind": "project", "projection": {"method": method, **options}}

    means = KMeans(3, n_init=10, random_state=0)
    landmarks = make_pipeline(Nystroem(n_components=1000, random_state=0), means)
    pca = [KernelPCA(2, kernel="rbf", eigen_solver=one) for one in ("arpack", "randomized")]
    for what, table, fields, estimators in [
        ("`cluster`, linear", MANY_CLASSES, {"kind": "cluster", "kernel": "linear"}, [means]),
        ("`cluster`, RBF", MANY_CLASSES.capped(6000), {"kind": "cluster"}, [landmarks]),
        *(
            ("`project` by kernel PCA", table, project("kernel_pca"), pca)
            for table in (Table("diabetes", 768), TWO_CLASSES, WIDE)
        ),
        (
            "`project` by the discriminant",
            MANY_CLASSES.capped(6000),
            project("kernel_discriminant", **fitting.LANDMARKS),
            [peers.plain("kernel_discriminant")],
        ),
    ]:
        yield Cell(
            what, table, partial(tables.job, fields), "scikit-learn", partial(place, estimators)
        )
