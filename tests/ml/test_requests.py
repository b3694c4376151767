"""What a request that cannot be used is told."""

import pytest

from foldwise.contract.jobs import read_request
from foldwise.errors import InvalidInput
from tests.ml.engine import prepared, trained
from tests.tables import mixed_table

REQUEST = {"dataset_id": "d", "target": "y", "learner": {"name": "majority"}}


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        (
            {"evaluation": {"fold": 3}},
            "`evaluation`: There is no field 'fold'. Did you mean 'folds'?",
        ),
        (
            {"evaluation": {"method": "column"}},
            "`evaluation.fold_by`: Field required.",
        ),
        (
            {"evaluation": {"method": "loo"}},
            "`evaluation.method`: Input should be one of 'kfold', 'holdout', 'leave_one_out', "
            "'bootstrap', 'time', 'column', 'test_set', "
            "'none', not 'loo'.",
        ),
        (
            {"train_score_rows": -1},
            "`train_score_rows`: Input should be greater than or equal to 0, or 'all', not -1.",
        ),
        (
            {"learner": {"name": "x", "grid": {"depth": 3}}},
            "`learner.grid.depth`: Input should be a valid list, not 3.",
        ),
    ],
)
def test_each_faulty_field_gets_one_sentence_under_its_own_name(fields, message):
    with pytest.raises(InvalidInput) as refusal:
        read_request(REQUEST | fields)
    assert refusal.value.detail == message


def test_a_param_that_no_candidate_would_use_is_refused():
    tree = {"name": "decision_tree", "grid": {"penalty": [0, 0.1]}}
    with pytest.raises(InvalidInput, match='unless `pruning` is "cost_complexity"'):
        prepared(mixed_table(), tree, kind="sweep")
    unpruned = {"name": "decision_tree", "params": {"pruning": "none"}, "grid": "default"}
    assert [*prepared(mixed_table(), unpruned, kind="sweep")[0].learner.grid] == ["max_depth"]


def test_a_label_too_long_for_a_float_keeps_its_digits():
    labels = ("1", "99999999999999999999")
    assert trained(mixed_table(labels=labels), "majority").classes == list(labels)
