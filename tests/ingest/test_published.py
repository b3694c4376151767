"""Public files read as their index says, and as pandas reads the clean ones."""

import json
from collections import Counter

import numpy as np
import pandas as pd
import pytest

from foldwise.cells.coder import code_column
from tests.ingest.reading import read, types, values, warnings
from tests.shared import SHARED, needs_shared

pytestmark = needs_shared


def index(folder: str, key: str) -> dict[str, dict]:
    path = SHARED / folder / "index.json"
    return json.loads(path.read_text(encoding="utf-8"))[key] if path.exists() else {}


FILES, SETS = index("files", "files"), index("data", "sets")


@pytest.mark.parametrize("name", FILES)
def test_a_published_file_needs_no_option(name: str) -> None:
    expected = FILES[name]
    table = read((SHARED / "files" / name).read_bytes())
    assert table.frame.shape == (expected["rows"], expected["columns"])
    assert sum(column.n_missing for column in table.columns) == expected["missing_cells"]
    target = table.columns[expected["target_index"]].name
    assert expected["target"] in (target, expected["target_index"])
    stored = table.frame.to_series(expected["target_index"])
    coder, codes = code_column(target, stored, table.reading.rules[target], "categorical")
    wanted = coder.encode_values(list(expected["class_counts"]))
    assert Counter(codes[~np.isnan(codes)]) == dict(
        zip(wanted, expected["class_counts"].values(), strict=True)
    )


@pytest.mark.parametrize("name", SETS)
def test_a_clean_set_has_the_cells_that_pandas_reads(name: str) -> None:
    expected = SETS[name]
    path = SHARED / "data" / expected["file"]
    table = read(path.read_bytes())
    assert table.frame.shape == (expected["rows"], expected["columns"])
    assert sum(column.n_missing for column in table.columns) == expected["missing_cells"]
    assert set(warnings(table)) <= {"high_cardinality"}
    left_out = {name for name, kind in types(table).items() if kind in ("identifier", "text")}
    assert left_out <= set(expected.get("id_or_text_columns", ()))
    oracle = pd.read_csv(path, nrows=500, keep_default_na=False, na_values=[""])
    assert list(oracle) == list(types(table))
    for column, cells in zip(table.columns, table.frame.head(500), strict=True):
        if column.name == expected["target"]:
            assert column.n_distinct == expected["classes"]
        if column.type == "numeric":
            np.testing.assert_array_equal(cells.to_numpy(), oracle[column.name])
        elif not pd.api.types.is_numeric_dtype(oracle[column.name]):
            assert cells.drop_nulls().to_list() == list(oracle[column.name].dropna().str.strip())


def test_keys_and_names_are_told_from_features() -> None:
    table = read((SHARED / "data" / "titanic.csv").read_bytes())
    found = [types(table)[name] for name in ("PassengerId", "Name", "Ticket", "Fare")]
    assert found == ["identifier", "text", "categorical", "numeric"]


def test_a_spreadsheets_currency_is_a_number() -> None:
    table = read((SHARED / "files" / "loan_approval_currency.csv").read_bytes())
    assert values(table)["loan_amount"][:2] == [29_900_000, 12_200_000]
