"""Comparing stored models."""

import polars as pl
import pytest

from foldwise.contract.candidates import COMPARISONS
from foldwise.contract.jobs import read_request
from foldwise.contract.limits import Limits
from foldwise.errors import InvalidInput
from tests.ml.applying import apply, model_of
from tests.tables import mixed_table

TABLE = mixed_table(400)
COSTS = {"class_costs": {"yes": 5}}


def scores(outcome, metric="accuracy"):
    return {one.model_id: one.test[metric].value for one in outcome.candidates}


def verdicts(outcome):
    pairs = COMPARISONS.validate_json(outcome.documents["comparison"])
    return [(pair.a, pair.verdict, pair.b) for pair in pairs]


def test_the_live_model_does_not_win_by_its_memory_of_92_percent_of_the_export():
    export = mixed_table(2500)
    memorises = {"name": "random_forest", "params": {"n_trees": 20}}
    live = model_of(export[:2300], memorises, "live", features=["weight", "size"])
    challenger = model_of(export[:500], name="challenger")
    plan, fair = apply([live, challenger], export)
    assert verdicts(fair) == [("challenger", "better", "live")]
    assert scores(fair)["live"] == pytest.approx(
        live.model.score(export[2300:], export["y"][2300:])
    )
    assert "2,300 of the 2,500" in plan.findings[0].detail
    by_memory = apply([live, challenger], export, score_all_rows=True)[1]
    assert verdicts(by_memory) == [("live", "better", "challenger")]


def test_a_row_that_any_model_trained_on_is_left_out_for_all():
    models = [model_of(TABLE[:100]), model_of(TABLE[300:], "decision_tree", "mod_b")]
    outcome = apply(models, TABLE)[1]
    for one in models:
        expected = one.model.score(TABLE[100:300], TABLE["y"][100:300])
        assert scores(outcome)[one.id] == pytest.approx(expected)
    best = outcome.candidates[0]
    assert (best.rows.scored, best.optimistic) == (200, True)
    assert best.model_size_bytes == len(models[best.index].pickle)
    assert best.predict_seconds > 0


def test_a_model_is_no_better_than_itself():
    model = model_of(TABLE[:100])
    assert verdicts(apply([model, model], TABLE)[1]) == [("mod_a#0", "undecided", "mod_a#1")]


def test_a_class_that_only_one_model_has_counts_against_the_other():
    table = mixed_table(400, ("a", "b", "c"))
    models = [model_of(table[:100].filter(pl.col("y") != "a")), model_of(table[:100], name="mod_b")]
    plan, outcome = apply(models, table)
    for one in models:
        right = one.model.predict(table[100:]) == table["y"][100:].to_numpy()
        assert scores(outcome)[one.id] == pytest.approx(right.mean())
    assert "mod_a lacks classes that another model has: 'a'" in plan.findings[-1].detail


def test_models_with_other_positive_labels_are_scored_for_one_of_them():
    models = [model_of(TABLE[:100], positive_label="no"), model_of(TABLE[:100], name="mod_b")]
    plan, outcome = apply(models, TABLE)
    assert plan.request.positive_label == "no"
    assert plan.findings[-1].code == "models_differ"
    assert len(set(scores(outcome, "recall").values())) == 1
    assert apply(models, TABLE, positive_label="YES")[0].request.positive_label == "yes"


def test_shared_costs_rank_the_models_and_other_costs_need_a_metric():
    costly = model_of(TABLE[:100], **COSTS)
    outcome = apply([costly, model_of(TABLE[:100], "majority", "mod_b", **COSTS)], TABLE)[1]
    actual, said = TABLE["y"][100:].to_numpy(), costly.model.predict(TABLE[100:])
    assert outcome.summary.metric == "expected_cost"
    expected = ((said != actual) * (1 + 4 * (actual == "yes"))).mean()
    assert scores(outcome, "expected_cost")["mod_a"] == pytest.approx(expected)
    mixed = [costly, model_of(TABLE[:100], name="mod_b")]
    with pytest.raises(InvalidInput, match="Name the `metric`"):
        apply(mixed, TABLE)
    assert "expected_cost" not in apply(mixed, TABLE, metric="roc_auc")[1].candidates[0].test


@pytest.mark.parametrize(
    ("other", "table", "fields", "code"),
    [
        ({"table": TABLE}, TABLE, {}, "no_unseen_rows"),
        ({"table": TABLE[:100]}, TABLE.drop("y"), {}, "no_target"),
        ({"table": TABLE[:100].rename({"y": "z"}), "target": "z"}, TABLE, {}, "different_targets"),
        ({"table": mixed_table(50, ("a", "b"))}, TABLE, {}, "different_classes"),
        ({"table": TABLE[:100]}, TABLE.filter(y="no"), {"metric": "roc_auc"}, "metric_undefined"),
        (
            {"table": TABLE[:100]},
            TABLE,
            {"limits": Limits(max_probabilities=1199)},
            "too_many_probabilities",
        ),
    ],
)
def test_what_cannot_be_compared_is_refused_before_it_runs(other, table, fields, code, monkeypatch):
    monkeypatch.setattr("tests.ml.applying.run_job", None)
    with pytest.raises(InvalidInput) as refusal:
        apply([model_of(TABLE[:100]), model_of(name="mod_b", **other)], table, **fields)
    assert refusal.value.code == code


def test_a_target_that_was_renamed_can_be_named():
    renamed = model_of(TABLE[:100].rename({"y": "z"}), name="mod_b", target="z")
    outcome = apply([model_of(TABLE[:100]), renamed], TABLE, target="y")[1]
    assert len(set(scores(outcome).values())) == 1


@pytest.mark.parametrize(
    ("field", "value", "says"),
    [
        ("learners", [{"name": "majority"}], "not both"),
        ("evaluation", {"method": "kfold"}, "Leave out `evaluation`"),
        ("keep_columns", ["size"], "Leave out `keep_columns`"),
        ("metrik", "f1", "Did you mean 'metric'"),
    ],
)
def test_a_field_that_makes_no_sense_beside_models_is_refused(field, value, says):
    with pytest.raises(InvalidInput, match=says):
        read_request({"kind": "compare", "dataset_id": "ds", "models": ["a", "b"], field: value})
