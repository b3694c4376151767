"""Findings fire where they should, and a sound job is left in peace."""

import numpy as np
import polars as pl
import pytest

from tests.ml.engine import found, run, stored
from tests.shared import SHARED, needs_shared
from tests.tables import mixed_table

UNPRUNED = {"name": "decision_tree", "params": {"pruning": "none", "min_samples_leaf": 1}}
ONCE = {"method": "holdout"}


def public(name, target="class"):
    return pl.read_csv(next(SHARED.glob(f"data/{name}.csv*")), infer_schema=False).rename(
        {target: "y"}
    )


def severities(outcome):
    return {code: finding.severity for code, finding in found(outcome).items()}


@needs_shared
@pytest.mark.parametrize("learner", ["decision_tree", "naive_bayes", "random_forest", "knn"])
@pytest.mark.parametrize(("name", "target"), [("iris", "class"), ("penguins", "species")])
def test_a_sound_model_gets_no_warning(name, target, learner):
    said = severities(run(public(name, target), learner))
    assert "warning" not in said.values()
    assert "target_leakage" not in said


@needs_shared
def test_a_column_that_gives_one_class_of_fars_away_is_named_and_kept():
    outcome = run(public("fars", "INJURY_SEVERITY").head(5000), "naive_bayes", evaluation=ONCE)
    leak = found(outcome)["target_leakage"]
    assert (leak.severity, "RACE" in leak.columns, "AGE" in leak.columns) == (
        "warning",
        True,
        False,
    )
    assert "RACE" in [one.name for one in outcome.description.inputs]


@needs_shared
def test_mammography_is_imbalanced_until_something_is_done_about_it():
    table = stored(public("mammography"))
    plain, weighted = (
        severities(run(table, "naive_bayes", evaluation=ONCE, class_weight=weights))
        for weights in (None, "balanced")
    )
    assert (plain["class_imbalance"], weighted["class_imbalance"]) == ("warning", "info")


@needs_shared
def test_an_unpruned_tree_overfits_credit_and_a_forest_does_so_by_design():
    table = stored(public("credit-g"))
    assert severities(run(table, UNPRUNED))["overfitting"] == "warning"
    assert severities(run(table, "random_forest", evaluation={"folds": 3}))["overfitting"] == "info"
    assert "overfitting" not in found(run(table, "naive_bayes"))


ROW = pl.int_range(pl.len())
IS_YES = pl.col("y") == "yes"


@pytest.mark.parametrize(
    "leak",
    [
        pl.when(IS_YES & (ROW % 5 == 0)).then(pl.col("size")),
        pl.when(~IS_YES | (ROW % 4 > 0)).then(pl.col("colour")),
        pl.when(IS_YES).then(ROW * 1.7 + 5).otherwise(0),
        pl.when((ROW % 100 == 0) != IS_YES).then(pl.format("a{}", ROW % 3)).otherwise(pl.lit("b")),
        IS_YES * 9 + pl.col("size"),
    ],
    ids=["being filled", "being empty", "an amount", "a code with errors", "a measurement"],
)
def test_a_column_can_give_the_target_away_by(leak):
    finding = found(run(mixed_table(600).with_columns(later=leak), "majority"))["target_leakage"]
    assert (finding.severity, finding.columns) == ("warning", ["later"])


@pytest.mark.parametrize(("n_rare", "is_sampled"), [(50_000, True), (40, False)])
def test_a_tall_table_is_sampled_unless_that_would_hide_a_rare_class(n_rare, is_sampled):
    is_rare = np.arange(210_000) < n_rare
    table = {"later": is_rare * 1, "noise": np.arange(210_000) * 7919 % 1000, "y": is_rare * 1}
    finding = found(run(table, "majority", evaluation={"method": "none"}))["target_leakage"]
    assert (finding.columns, "a sample of 100,000" in finding.detail) == (["later"], is_sampled)


def test_a_file_sorted_by_class_with_many_categories_is_no_leak():
    table = mixed_table(900).with_columns(shop=pl.format("s{}", ROW % 300), constant=1).sort("y")
    assert "target_leakage" not in found(run(table, "majority"))


def test_random_labels_are_no_better_than_the_baseline_in_any_kind_of_job():
    table = stored(mixed_table(300).with_columns(pl.col("y").shuffle(seed=0)))
    tree = {"name": "decision_tree", "grid": {"max_depth": [1, 2]}}
    jobs = [
        run(table, "naive_bayes"),
        run(table, tree, kind="sweep"),
        run(table, kind="compare", learners=[tree, {"name": "naive_bayes"}]),
    ]
    assert all(severities(job)["no_better_than_baseline"] == "warning" for job in jobs)
    assert "no_better_than_baseline" not in found(run(mixed_table(300), "naive_bayes"))


@pytest.mark.parametrize("metric", ["f1", "recall", "precision", "f1_macro"])
def test_guessing_a_rare_class_more_often_is_no_better_than_the_baseline(metric):
    table = mixed_table(1500).filter((pl.col("y") == "no") | (ROW % 4 == 0))
    shuffled = table.with_columns(pl.col("y").shuffle(seed=0))
    fields = {"metric": metric, "threshold": "tune"}
    guessing = run(shuffled, "naive_bayes", **fields)
    assert guessing.summary.value > guessing.summary.baseline
    assert "no_better_than_baseline" in found(guessing)
    assert "no_better_than_baseline" not in found(run(table, "naive_bayes", metric=metric))


def test_folds_are_unstable_only_beyond_binomial_noise():
    table, method = (
        mixed_table(900).with_columns(site=ROW % 6),
        {"method": "column", "fold_by": "site"},
    )
    assert "unstable_folds" not in found(run(table, "naive_bayes", evaluation=method))
    odd = pl.when(pl.col("site") == 4).then(pl.col("y").shuffle(seed=0)).otherwise("y")
    finding = found(run(table.with_columns(y=odd), "naive_bayes", evaluation=method))[
        "unstable_folds"
    ]
    assert "in fold 4 to" in finding.detail


def test_a_class_that_is_seldom_found_is_named():
    table = mixed_table(600).with_columns(
        y=pl.when(ROW % 8 == 0).then(pl.lit("odd")).otherwise("y")
    )
    finding = found(run(table, "naive_bayes"))["weak_class"]
    assert "class_weight" in finding.detail
    costly = found(run(table, "naive_bayes", class_costs={"no": 2}))["weak_class"]
    assert "class_weight" not in costly.detail  # It would be refused.
    assert (finding.severity, "'odd'" in finding.detail, "yes" in finding.detail) == (
        "warning",
        True,
        False,
    )


@pytest.mark.parametrize("kind", ["train", "sweep"])
@pytest.mark.parametrize(
    ("grid", "words"),
    [
        ({"max_depth": [1, 2, 3]}, "`max_depth` is best at 3, the highest"),
        ({"min_samples_leaf": [60, 200]}, "`min_samples_leaf` is best at 60, the lowest"),
        ({"min_samples_leaf": [1, 200]}, None),
        ({"max_depth": [1, 2, None]}, None),
        ({"max_depth": [40, 50]}, None),
    ],
    ids=str,
)
def test_the_best_value_is_on_an_edge_only_if_it_wins_and_could_go_further(kind, grid, words):
    stripes = {"x": np.arange(600) / 7, "y": np.arange(600) // 60 % 2}
    outcome = run(
        stripes, {"name": "decision_tree", "grid": grid}, kind=kind, evaluation={"folds": 3}
    )
    finding = found(outcome).get("best_on_grid_edge")
    assert finding is None if words is None else words in finding.detail
