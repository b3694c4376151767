"""A model knows the rows that it trained on, in whatever form they come back."""

import pickle

import numpy as np
import polars as pl
import pytest

from foldwise.ml.jobs.plan import StoredModel
from foldwise.ml.model import Model
from foldwise.ml.preparation import survey
from foldwise.ml.preparation.row_keys import hash_columns, hash_ids
from tests.ml.applying import apply, batch, model_of, scored_rows, with_ids
from tests.ml.engine import found, metrics
from tests.tables import mixed_table

EXPORT = mixed_table(150).with_columns(
    day=pl.date(2024, 1, 1) + pl.duration(days=pl.int_range(150))
)
NEW = list(range(120, 150))


def few_distinct(n_rows=200):
    random = np.random.default_rng(0)
    columns = {"a": ["p", "q"], "b": ["r", "s", "t"], "y": ["no", "yes"]}
    return pl.DataFrame({name: random.choice(values, n_rows) for name, values in columns.items()})


def test_the_hashes_that_models_have_stored_never_change():
    values = np.array([[1.5, np.nan], [-0.0, 1e18]])
    assert hash_columns(values, [0, 1]).tolist() == [4559131466220757571, -3735640865786294397]
    assert hash_ids(pl.Series(["C-1", "é", "12", None])).tolist() == [
        -3234633305246938130,
        -2526428740182046259,
        12,
        -1,
    ]


def test_an_id_is_the_same_however_its_number_is_spelled():
    spellings = [[1200], [1200.0], ["1200"], ["001200"], ["1,200"], ["1200.00"]]
    assert {hash_ids(pl.Series(cells))[0] for cells in spellings} == {1200}


@pytest.mark.parametrize("table", [EXPORT, with_ids(EXPORT)], ids=["no id", "an id"])
def test_rows_are_known_whatever_their_order_spelling_and_label(table, monkeypatch):
    monkeypatch.setattr(survey, "CELLS_AT_ONCE", 300)
    is_new = pl.int_range(150) >= 120
    later = table.with_columns(
        is_new=is_new,
        colour=pl.when(is_new).then(pl.lit("amber")).otherwise(pl.col("colour").str.to_uppercase()),
        size=pl.col("size").cast(pl.Float32).cast(pl.Float64),
        rooms=pl.format("{}.00", "rooms"),
        day=pl.col("day").dt.strftime("%d/%m/%Y"),
        y=pl.col("y").shuffle(1),
    ).sample(fraction=1, shuffle=True, seed=0)
    outcome = batch(model_of(table[:120]), later.select(later.columns[::-1]))
    assert scored_rows(outcome) == later["is_new"].arg_true().to_list()
    assert metrics(outcome).rows.seen_in_training == 120


def test_a_row_that_had_no_label_at_training_is_new():
    earlier = EXPORT[:120].with_columns(y=pl.when(pl.int_range(120) >= 5).then("y"))
    assert scored_rows(batch(model_of(earlier), EXPORT)) == [*range(5), *NEW]


def test_an_id_tells_a_new_row_from_an_equal_old_one():
    table = with_ids(few_distinct())
    outcome = batch(model_of(table[:150]), table[140:])
    assert scored_rows(outcome) == list(range(10, 60))
    assert "resembles_training" not in found(outcome)


@pytest.mark.parametrize("new_rows_come_first", [False, True])
def test_without_an_id_only_as_many_copies_are_seen_as_training_had(new_rows_come_first):
    table = few_distinct()
    old, new = (table[50:], range(50)) if new_rows_come_first else (table[:150], range(150, 200))
    assert scored_rows(batch(model_of(old), table)) == list(new)


def test_an_export_sorted_by_its_target_does_not_leave_only_one_class_to_score():
    table = few_distinct(1000)
    outcome = batch(model_of(table[:700]), table.sort("y"))
    supports = [one.support for one in metrics(outcome).per_class]
    assert sum(supports) == 300
    assert min(supports) > 120
    assert found(outcome)["rows_matched_loosely"].severity == "warning"


@pytest.mark.parametrize("later", [EXPORT, EXPORT.with_columns(id=None)], ids=["absent", "empty"])
def test_rows_are_known_by_their_inputs_where_the_id_is_gone(later):
    outcome = batch(model_of(with_ids(EXPORT)[:120]), later)
    assert scored_rows(outcome) == NEW
    assert found(outcome)["rows_matched_loosely"].columns == ["id"]


def test_ids_that_only_number_the_rows_may_be_dealt_afresh():
    model = model_of(EXPORT[:120].with_row_index("row"))
    assert model.model.header.id_column == "row"
    assert scored_rows(batch(model, EXPORT.reverse().with_row_index("row"))) == list(range(30))


def test_old_rows_that_were_edited_or_given_other_ids_are_pointed_out():
    model = model_of(with_ids(EXPORT)[:120])
    edited = with_ids(EXPORT).with_columns(pl.col("size") + 0.5)
    assert "other cells" in found(batch(model, edited))["resembles_training"].detail
    assert (
        "another 'id'" in found(batch(model, with_ids(EXPORT, 5000)))["resembles_training"].detail
    )


def test_features_that_selection_left_out_tell_rows_apart_but_are_not_required():
    table = EXPORT.select("colour", "y", noise=pl.int_range(150).shuffle(0) / 7)
    model = model_of(table[:120], selection={"method": "filter", "criterion": "fisher", "k": 1})
    assert [coder.name for coder in model.model.header.unused] == ["noise"]
    assert scored_rows(batch(model, table[100:])) == list(range(20, 50))
    assert scored_rows(batch(model, table.drop("noise"))) == NEW


def test_the_target_is_no_part_of_a_row_even_as_its_id_column():
    model = model_of(EXPORT[:120], id_column="y")
    assert scored_rows(batch(model, EXPORT.with_columns(pl.col("y").shuffle(0)))) == NEW


def test_a_model_with_no_record_of_its_rows_is_scored_only_on_request():
    current = model_of(EXPORT[:120])
    old = StoredModel(
        "mod_old", pickle.dumps(Model(current.model.header, current.model.pipeline, None))
    )
    outcome = batch(old, EXPORT)
    assert outcome.summary is None
    assert "training_rows_unknown" in outcome.documents["batch"]
    with pytest.raises(ValueError, match=r"mod_old.*score_all_rows"):
        apply([current, old], EXPORT)
    asked = batch(old, EXPORT, score_all_rows=True)
    assert (metrics(asked).rows.scored, metrics(asked).rows.seen_in_training) == (150, None)
    assert found(asked)["training_rows_unknown"].severity == "warning"
