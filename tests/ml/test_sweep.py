"""Sweeps against train jobs, and what they save."""

import pytest

from foldwise.errors import InvalidInput
from foldwise.ml.learners import LEARNERS
from foldwise.ml.learners.base import Params
from foldwise.ml.learners.majority import Majority
from foldwise.ml.learners.trees.grower import Grower
from tests.ml.engine import metrics, run, stored
from tests.tables import mixed_table


def sweep(table, name, grid, **fields):
    outcome = run(table, {"name": name, "grid": grid}, kind="sweep", **fields)
    return outcome.candidates


@pytest.mark.parametrize("folds", [4, 45], ids=["by fold", "pooled"])
@pytest.mark.parametrize(
    ("name", "grid"),
    [
        ("decision_tree", {"max_depth": [1, 4], "criterion": ["gini", "error"]}),
        ("random_forest", {"n_trees": [3, 8]}),
    ],
)
def test_each_candidate_scores_as_a_train_job_with_its_params(name, grid, folds):
    table, evaluation = stored(mixed_table(80)), {"folds": folds}
    for candidate in sweep(table, name, grid, evaluation=evaluation):
        alone = metrics(
            run(table, {"name": name, "params": candidate.params}, evaluation=evaluation)
        )
        assert (candidate.test, candidate.train) == (alone.test, alone.train)
        no, yes = alone.per_class
        assert (candidate.fpr, candidate.tpr) == pytest.approx((1 - no.recall, yes.recall))


@pytest.mark.parametrize(
    ("name", "grid", "per_fold"),
    [
        ("decision_tree", {"max_depth": [1, 2, 3], "pruning": ["none", "cost_complexity"]}, 1),
        ("random_forest", {"n_trees": [2, 4, 6], "max_depth": [2, None]}, 6),
    ],
)
def test_a_fold_grows_only_the_trees_of_its_largest_candidate(monkeypatch, name, grid, per_fold):
    grown, grow = [], Grower.grow
    monkeypatch.setattr(Grower, "grow", lambda *given: grown.append(1) or grow(*given))
    assert len(sweep(mixed_table(), name, grid, evaluation={"folds": 3})) == 6
    assert len(grown) == 3 * per_fold


class FussyParams(Params):
    level: int = 0


class Fussy(Majority):
    name, params, shared_params = "fussy", FussyParams, frozenset({"level"})

    def fit(self, train, params, seed, threads):
        if params.level > 1:
            raise InvalidInput("too_fussy", f"Level {params.level} is too much.")
        return super().fit(train, params, seed, threads)


def test_candidates_that_fail_rank_last_and_only_all_of_them_fail_the_job(monkeypatch):
    monkeypatch.setitem(LEARNERS, "fussy", Fussy())
    ranked = sweep(mixed_table(), "fussy", {"level": [2, 1, 0]})
    assert [(one.index, one.error and one.error.code) for one in ranked] == [
        (1, None),
        (2, None),
        (0, "too_fussy"),
    ]
    with pytest.raises(InvalidInput, match=r"Every candidate failed.*Level 2"):
        sweep(mixed_table(), "fussy", {"level": [2, 3]})
