"""Explanations of trees, forests, rules and naive Bayes are exact, and so are the features used."""

import json
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import softmax

from tests.ml.engine import fit, sample
from tests.ml.rules.samples import ORDERINGS, RULE_LEARNERS, mixed_sample, naming_of

TRAIN = mixed_sample(0)
WEIGHTED = replace(TRAIN, class_weights=np.array([0.3, 2.0, 0.7]))
VALUES, NAMING = TRAIN.features.values[:60], naming_of(TRAIN)


def passes(condition, row):
    if condition.terms:
        value = sum(term.weight * row[int(term.column[1:])] for term in condition.terms)
    else:
        value = row[int(condition.column[1:])]
    if np.isnan(value):
        return condition.if_missing
    if condition.operator in ("<=", ">"):
        return (value <= condition.value) == (condition.operator == "<=")
    is_listed = f"c{value:.0f}" in condition.values
    return is_listed == (condition.operator in ("in", "is_missing"))


def sums(explanations):
    """Through JSON, in which a class that is ruled out is null."""
    totals = []
    for one in explanations:
        stated = json.loads(json.dumps(one.model_dump(), allow_nan=False))
        parts = [stated["base"], *(column["values"] for column in stated["columns"])]
        totals.append(np.nan_to_num(np.array(parts, float), nan=-np.inf).sum(axis=0))
    return np.array(totals)


@pytest.mark.parametrize("train", [TRAIN, WEIGHTED])
@pytest.mark.parametrize(
    "params", [{}, {"oblique": True}, {"categorical_split": "multiway", "pruning": "none"}]
)
def test_a_path_is_the_one_that_a_reader_of_the_tree_follows(train, params):
    tree = fit("decision_tree", train, **params)
    nodes, labels = tree.structure(NAMING).nodes, tree.predict(VALUES).argmax(axis=1)
    for row, path, label in zip(VALUES, tree.explain(VALUES, NAMING), labels, strict=True):
        node, conditions = nodes[0], []
        while node.children:
            [node] = [nodes[at] for at in node.children if passes(nodes[at].condition, row)]
            conditions.append(node.condition)
        assert (path.conditions, path.counts, path.label) == (conditions, node.counts, f"k{label}")


@pytest.mark.parametrize("name", RULE_LEARNERS)
@pytest.mark.parametrize("ordering", ORDERINGS)
def test_the_fired_rules_are_those_that_decide(name, ordering):
    model = fit(name, TRAIN, ordering=ordering)
    *rules, _ = model.structure(NAMING).rules
    answers = zip(VALUES, model.explain(VALUES, NAMING), model.predict(VALUES), strict=True)
    for row, fired, probabilities in answers:
        passed = [
            at for at, rule in enumerate(rules) if all(passes(one, row) for one in rule.conditions)
        ]
        deciding = passed if ordering == "unordered" else passed[:1]
        assert [rule.index for rule in fired.rules] == (deciding or [len(rules)])
        assert_allclose(np.mean([one.probabilities for one in fired.rules], axis=0), probabilities)


@pytest.mark.parametrize("train", [TRAIN, WEIGHTED])
@pytest.mark.parametrize("params", [{}, {"oblique": True}, {"max_depth": 2}])
def test_a_forests_contributions_add_up_to_its_probabilities(train, params):
    forest = fit("random_forest", train, n_trees=7, **params)
    assert_allclose(sums(forest.explain(VALUES, NAMING)), forest.predict(VALUES), atol=1e-12)


def test_a_feature_is_credited_with_what_its_tests_changed():
    forest = fit("random_forest", TRAIN, n_trees=3)
    trees = [forest.member(place).structure(NAMING).nodes for place in range(3)]
    for row, explained in zip(VALUES, forest.explain(VALUES, NAMING), strict=True):
        expected = {f"x{feature}": np.zeros(3) for feature in range(5)}
        for nodes in trees:
            node = nodes[0]
            while node.children:
                [child] = [nodes[at] for at in node.children if passes(nodes[at].condition, row)]
                change = np.divide(child.counts, child.support) - np.divide(
                    node.counts, node.support
                )
                expected[child.condition.column] += change / 3
                node = child
        for column in explained.columns:
            assert_allclose(column.values, expected[column.column], atol=1e-12)
        spreads = [np.ptp(column.values) for column in explained.columns]
        assert spreads == sorted(spreads, reverse=True)


@pytest.mark.parametrize("params", [{}, {"alpha": 0}, {"numeric": "discretized", "alpha": 0}])
def test_the_softmax_of_naive_bayes_scores_is_its_probabilities(params):
    train = replace(TRAIN, n_classes=4)
    model, values = fit("naive_bayes", train, **params), train.features.values
    explained = model.explain(values, naming_of(train))
    assert explained[0].base[3] is None
    assert_allclose(softmax(sums(explained), axis=1), model.predict(values), atol=1e-12)


def test_a_row_that_rules_out_every_class_is_explained_by_the_priors():
    train = sample([[0, 0], [0, 0], [1, 1]], [0, 0, 1], categorical=[0, 1])
    model = fit("naive_bayes", train, alpha=0)
    clear, torn = model.explain(np.array([[0.0, 0], [0, 1]]), naming_of(train))
    assert clear.columns[0].values == [0, None]
    assert_allclose(np.exp(sums([torn])), [[2 / 3, 1 / 3]])


def test_the_baseline_is_a_base_alone():
    model = fit("majority", TRAIN)
    assert_allclose(sums(model.explain(VALUES, NAMING)), model.predict(VALUES))


@pytest.mark.parametrize(
    ("name", "params"),
    [
        ("decision_tree", {}),
        ("random_forest", {"n_trees": 20}),
        ("tree_rules", {}),
        ("covering_rules", {}),
    ],
)
def test_the_features_used_are_those_that_matter(name, params):
    values = np.random.default_rng(0).integers(10, size=(1500, 5))
    model = fit(name, sample(values, values[:, 2] + values[:, 4] > 9), **params)
    assert np.flatnonzero(model.used_features(5)).tolist() == [2, 4]


@pytest.mark.parametrize("name", ["decision_tree", "tree_rules"])
def test_the_terms_of_a_sum_are_used(name):
    values = np.random.default_rng(0).normal(size=(600, 4))
    train = sample(values, values[:, 1] > values[:, 3])
    model = fit(name, train, oblique=True, max_terms=2, max_depth=1)
    assert np.flatnonzero(model.used_features(4)).tolist() == [1, 3]


@pytest.mark.parametrize("name", ["decision_tree", "random_forest", *RULE_LEARNERS])
def test_a_model_of_constant_features_uses_none(name):
    assert not fit(name, sample(np.ones((20, 2)), np.arange(20) % 2)).used_features(2).any()
