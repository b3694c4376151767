"""What is printed of a model is the model."""

import shutil
import subprocess
from datetime import UTC, datetime, timedelta
from xml.etree import ElementTree

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose
from scipy.stats import norm

from foldwise.ml.structure.text import as_dot, as_text
from tests.ml.by_hand import follow_tree, passes
from tests.ml.engine import trained
from tests.tables import mixed_table

ODD = {"red": 'a "red", IN (x)', "green": "<b>&amp;\\n", "blue": "OR MISSING"}


def awkward_table(seed, labels=("no", "yes")):
    table = mixed_table(400, labels, seed)
    random, kind = np.random.default_rng(seed), table["y"].rank("dense").to_numpy()
    start = datetime(2024, 1, 1, tzinfo=UTC)
    hours = (random.integers(3000, size=400) + 900 * kind).tolist()
    return table.with_columns(
        colour=pl.when(pl.int_range(400) % 9 > 0).then(pl.col("colour").replace(ODD)),
        shop=pl.Series([f"s{code}" for code in kind * 25 + random.integers(50, size=400)]),
        when=pl.Series([start + timedelta(hours=hour) for hour in hours]),
    ).rename({"size": "size (cm)", "rooms": "IF"})


@pytest.mark.parametrize("labels", [("no", "yes"), ("a b", "=1+1", "THEN")], ids=["two", "three"])
@pytest.mark.parametrize(
    "params",
    [
        {},
        {"pruning": "none", "categorical_split": "multiway"},
        {"pruning": "none", "oblique": True, "categorical_split": "one_vs_rest", "max_depth": 20},
        {"pruning": "holdout", "criterion": "gain_ratio", "max_depth": 20},
    ],
    ids=["default", "multiway", "oblique", "holdout"],
)
def test_following_the_printed_tree_gives_the_models_predictions(params, labels):
    model = trained(awkward_table(0, labels), {"name": "decision_tree", "params": params})
    rows = awkward_table(1, labels).to_dicts()[:120]
    rows += [
        row | {name: None} for row, name in zip(rows, [*model.feature_names_in_] * 4, strict=False)
    ]
    rows += [row | {"colour": "mauve", "shop": "new"} for row in rows[:10]]
    text = as_text(model.structure())
    assert [follow_tree(text, row) for row in rows] == model.predict(rows).tolist()


def test_a_nodes_counts_are_the_training_rows_that_reach_it():
    table = awkward_table(0)
    tree = trained(table, "decision_tree").structure()
    reaching = {0: table.to_dicts()}
    for node in tree.nodes:
        labels = [row["y"] for row in reaching[node.id]]
        assert node.counts == [labels.count("no"), labels.count("yes")]
        assert (node.support, node.confidence) == (
            len(labels),
            labels.count(node.label) / len(labels),
        )
        for child in node.children:
            text = tree.nodes[child].condition.text
            reaching[child] = [row for row in reaching[node.id] if passes(text, row)]
    assert tree.n_leaves == sum(not node.children for node in tree.nodes) > 3


@pytest.mark.parametrize("name", ["decision_tree", "random_forest"])
def test_importances_stay_on_their_columns_past_a_date_and_an_empty_column(name):
    table = awkward_table(0).select(
        empty=pl.lit(None, pl.Float64),
        day=pl.col("when").shuffle(seed=1),
        telling=pl.col("y").replace({"no": "low", "yes": "high"}),
        y="y",
    )
    importances = trained(table, name).structure().importances
    assert [one.column for one in importances if one.column != "day"] == ["telling", "empty"]
    assert importances[0].importance > 0.7
    assert sum(one.importance for one in importances) == pytest.approx(1)


@pytest.mark.parametrize("numeric", ["gaussian", "discretized"])
def test_multiplying_out_the_tables_gives_naive_bayes_probabilities(numeric):
    table = awkward_table(0).drop("when")
    model = trained(table, {"name": "naive_bayes", "params": {"numeric": numeric}})
    structure = model.structure()
    for row in awkward_table(1).to_dicts()[:30]:
        joint = np.array(structure.priors)
        for feature in structure.features:
            if feature.mean and row[feature.column] is not None:
                joint *= norm.pdf(row[feature.column], feature.mean, feature.std)
            for entry in feature.table or ():
                if all(passes(condition.text, row) for condition in entry.conditions):
                    joint *= entry.likelihoods
        assert_allclose(joint / joint.sum(), model.predict_proba([row])[0])


def test_graphviz_draws_every_condition_as_its_text(missing):
    if not shutil.which("dot"):
        missing("Graphviz is not installed")
    table = {"colour": [*ODD.values(), "plain", "plain"] * 9, "y": list("abcdd") * 9}
    learner = {"name": "decision_tree", "params": {"categorical_split": "multiway"}}
    tree = trained(table, learner).structure()
    drawn = subprocess.run(
        ["dot", "-Tsvg"], input=as_dot(tree), capture_output=True, text=True, check=True
    )
    texts = {element.text for element in ElementTree.fromstring(drawn.stdout).findall(".//{*}text")}
    conditions = {node.condition.text for node in tree.nodes[1:]}
    assert any("<b>&amp;" in text for text in conditions)
    assert conditions <= texts


def test_naive_bayes_gives_a_dates_mean_as_a_date():
    table = {"day": ["2024-01-01", "2024-01-05", "2024-03-01", "2024-03-03"], "y": list("aabb")}
    *_, mean, std = as_text(trained(table, "naive_bayes").structure()).splitlines()[:4]
    assert mean.split() == ["day:", "mean", "2024-01-03", "00:00", "2024-03-02", "00:00"]
    assert std.startswith("day: std in days")


def test_rules_from_a_tree_route_a_missing_value_as_the_tree_does():
    table = {"x": [3, 1, 2, 4, 5, 6] * 20, "y": list("aaabbc") * 20}
    assert trained(table, "tree_rules").predict_proba([{"x": None}]).max() > 0.9
