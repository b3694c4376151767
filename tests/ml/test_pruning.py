"""Each way of pruning against a search of every subtree."""

import itertools

import numpy as np
import pytest
from scipy.stats import beta

from foldwise.ml.compiled.trees.layout import LEAF
from foldwise.ml.learners.trees.branches import branch_clauses
from foldwise.ml.learners.trees.measures import summarise
from foldwise.ml.learners.trees.pruning import pessimistic_costs
from foldwise.ml.preparation.holdout import set_aside
from tests.ml.engine import fit, sample


def noisy(seed, n_rows=120):
    random = np.random.default_rng(seed)
    values = np.column_stack([random.normal(size=n_rows), random.integers(3, size=n_rows)])
    labels = (values[:, 0] + values[:, 1] / 2 + random.normal(0, 0.8, n_rows) > 0.5).astype(int)
    return sample(values, labels, categorical=[1])


def subtrees(tree, node=0):
    """The leaves of every way to prune."""
    first = tree.nodes["child"][node]
    children = [subtrees(tree, first + at) for at in range(len(branch_clauses(tree.trees, node)))]
    combined = [list(itertools.chain(*parts)) for parts in itertools.product(*children)]
    return [[node], *combined] if children else [[node]]


def leaves(tree):
    return np.flatnonzero(tree.nodes["kind"] == LEAF)


def errors(tree):
    return summarise(tree.trees, tree.weights).errors


@pytest.fixture(params=itertools.product(range(4), ["subset", "multiway"]), ids=str)
def case(request):
    seed, kind = request.param
    return noisy(seed), {"max_depth": 4, "categorical_split": kind}


@pytest.mark.parametrize("penalty", [0, 0.01, 0.05, 1])
def test_cost_complexity_keeps_the_smallest_of_the_cheapest_subtrees(case, penalty):
    train, options = case
    full = fit("decision_tree", train, pruning="none", **options)
    pruned = fit("decision_tree", train, pruning="cost_complexity", penalty=penalty, **options)

    def cost(tree, ends):
        return round(errors(tree)[ends].sum() / 120 + penalty * len(ends), 9), len(ends)

    assert cost(pruned, leaves(pruned)) == min(cost(full, ends) for ends in subtrees(full))
    wrong = pruned.predict(train.features.values).argmax(axis=1) != train.labels
    assert errors(pruned)[leaves(pruned)].sum() == wrong.sum()


def test_pessimistic_pruning_keeps_the_subtree_with_the_lowest_bound(case):
    train, options = case
    full = fit("decision_tree", train, pruning="none", **options)
    pruned = fit("decision_tree", train, pruning="pessimistic", confidence=0.25, **options)
    bounds = pessimistic_costs(full.trees, full.weights, 0.25)
    lowest = min(bounds[ends].sum() for ends in subtrees(full))
    assert pessimistic_costs(pruned.trees, pruned.weights, 0.25)[
        leaves(pruned)
    ].sum() == pytest.approx(lowest)
    # The normal approximation stays near the exact binomial bound.
    size, wrong = full.nodes["size"], errors(full)
    assert bounds == pytest.approx(size * beta.ppf(0.75, wrong + 1, size - wrong), abs=0.15)


def test_holdout_pruning_collapses_while_the_error_on_a_fifth_does_not_rise(case):
    train, options = case
    grow, aside = set_aside(train, seed=0)
    assert sorted([*grow.rows, *aside.rows]) == train.rows.tolist()
    assert aside.class_counts.tolist() == (train.class_counts // 5).tolist()
    full = fit("decision_tree", grow, pruning="none", **options)
    pruned = fit("decision_tree", train, pruning="holdout", **options)

    def mistakes(tree):
        return (
            tree.predict(train.features.values[aside.rows]).argmax(axis=1) != aside.labels
        ).sum()

    def ended_at(ends):
        nodes = full.nodes.copy()
        nodes["kind"][ends] = LEAF
        return type(full)(*full.trees._replace(nodes=nodes), full.class_counts)

    best = min((mistakes(ended_at(ends)), len(ends)) for ends in subtrees(full))
    assert (mistakes(pruned), len(leaves(pruned))) == best


def test_the_default_tree_is_much_smaller_than_the_full_one_on_noise():
    train = noisy(0, n_rows=2000)
    full = fit("decision_tree", train, pruning="none", min_samples_leaf=1)
    assert len(leaves(fit("decision_tree", train))) < len(leaves(full)) / 5
