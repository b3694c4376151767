"""From cells to a learner's numbers."""

import math
import pickle
from datetime import UTC, date, datetime

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_array_equal

from foldwise.cells.coder import UNSEEN, Coder, code_column
from foldwise.cells.rule import CellRule
from foldwise.errors import InvalidInput

NAN = math.nan
NUMERIC, WORDS, DATES = (CellRule(type=kind) for kind in ("numeric", "categorical", "datetime"))


def categories(cells: list, rule: CellRule = WORDS) -> Coder:
    return code_column("x", pl.Series(cells), rule, "categorical")[0]


@pytest.mark.parametrize(
    ("cells", "rule", "labels"),
    [
        (["10", "+2", "-1.0"], WORDS, [-1, 2, 10]),
        (["10", "02"], WORDS, ["02", "10"]),
        (["True", "False"], WORDS, ["False", "True"]),
        ([True, False], WORDS.changed(boolean=True), [False, True]),
        ([10.0, 2.0], NUMERIC, [2, 10]),
        ([1.5, 10.0, 2.0], NUMERIC.changed(spellings=("1.50",)), ["1.50", "10", "2"]),
        ([1, 10], NUMERIC.changed(spellings=("01",)), ["01", "10"]),
        (
            [datetime(2024, 4, 3), datetime(2024, 1, 1, 8)],
            DATES,
            ["2024-01-01T08:00:00", "2024-04-03"],
        ),
    ],
)
def test_labels_are_typed_and_sorted(cells: list, rule: CellRule, labels: list) -> None:
    coder, codes = code_column("x", pl.Series([*cells, None]), rule, "categorical")
    assert [(type(label), label) for label in coder.labels()] == [(type(x), x) for x in labels]
    assert_array_equal(coder.encode_values(labels), range(len(labels)))
    assert_array_equal(coder.encode_values([*cells, None]), codes)


def test_only_the_values_present_are_categories() -> None:
    column = pl.Series(["c", None, "a"], dtype=pl.Enum(["a", "b", "c"]))
    coder, codes = code_column("x", column, WORDS, "categorical")
    assert coder.categories == ("a", "c")
    assert_array_equal(codes, [1, NAN, 0])
    assert_array_equal(coder.encode_values(["b", "?", " a "]), [UNSEEN, NAN, 0])


@pytest.mark.parametrize(
    ("known", "same", "other"),
    [
        (["3", "x"], [3, 3.0, "3", "3.0", np.int8(3)], ["03", 4]),
        (["007", "7"], ["007"], ["07"]),
        (["007", "x"], [7, "007"], ["0007"]),
        (["2.50", "x"], [2.5, "2,5"], [2]),
        (["True", "x"], [True, "true", " TRUE"], [False]),
        (["1", "x"], [True, 1], [False]),
        (["A", "x"], ["A"], ["a"]),
        (["12345678901234567890", "x"], [12345678901234567890], ["12345678901234567891"]),
    ],
)
def test_a_value_is_one_category_however_it_is_sent(known: list, same: list, other: list) -> None:
    found = categories(known).encode_values(same + other)
    assert_array_equal(found, [0] * len(same) + [UNSEEN] * len(other))


def test_keep_case_holds_in_prediction() -> None:
    assert categories(["Aa"], WORDS.changed(keep_case=True)).encode_values(["AA"])[0] == UNSEEN


def test_numbers_are_read_by_the_training_rule() -> None:
    rule = NUMERIC.changed(decimal=",", thousands_points=True, missing=("-9",))
    found = Coder(name="x", type="numeric", rule=rule).encode_values(
        ["1,5", "1.234", "1.5", 1.234, True, "n/a", -9.0, math.inf, 10**400, None]
    )
    assert_array_equal(found, [1.5, 1234, 1.5, 1.234, 1] + [NAN] * 5)


def test_a_moment_is_the_same_in_any_form() -> None:
    coder = Coder(name="x", type="datetime", rule=DATES.changed(day_first=True))
    forms = [date(2024, 4, 3), pd.Timestamp("2024-04-03"), datetime(2024, 4, 3, tzinfo=UTC)]
    forms += ["03/04/2024", "2024-04-03T02:00:00+02:00", 20240403]
    assert set(coder.encode_values(forms)) == {1712102400}
    assert np.isnan(coder.encode_values([None, NAN, ""])).all()


@pytest.mark.parametrize(
    ("rule", "cell"), [(NUMERIC, "many"), (NUMERIC, [1]), (DATES, "soon"), (WORDS, {"a": 1})]
)
def test_a_cell_that_does_not_fit_is_named(rule: CellRule, cell: object) -> None:
    coder = Coder(name="size", type=rule.type, rule=rule)
    for encode, cells in (
        (coder.encode_values, [None, cell]),
        (coder.encode, pl.Series([None, cell])),
    ):
        with pytest.raises(InvalidInput, match="Row 1, column 'size'") as caught:
            encode(cells)
        assert repr(cell) in caught.value.detail


def test_a_job_may_change_a_columns_type() -> None:
    stored = pl.Series(["007", "NA", "x"], dtype=pl.Enum(["007", "NA", "x"]))
    assert_array_equal(code_column("x", stored.head(2), WORDS, "numeric")[1], [7, NAN])
    with pytest.raises(InvalidInput, match="'x', which is not a number"):
        code_column("x", stored, WORDS, "numeric")


def test_the_result_is_a_fresh_writable_array() -> None:
    column = pl.Series([1.0, 2.0])
    code_column("x", column, NUMERIC, "numeric")[1][0] = 9
    assert column[0] == 1


def test_a_used_coder_survives_json_and_pickle() -> None:
    coder = categories(["Yes", "no"])
    assert coder.encode_values(["yes"])[0] == 0
    for copy in (
        Coder.model_validate_json(coder.model_dump_json()),
        pickle.loads(pickle.dumps(coder)),
    ):
        assert copy == coder
        assert copy.encode_values(["NO"])[0] == 1
