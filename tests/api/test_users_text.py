"""Names and labels stay text: verbatim in JSON, and harmless in a spreadsheet."""

import csv
import io

import polars as pl
import pytest

from tests.calls import current, get, predict, predictions, result, train, upload
from tests.tables import mixed_table

HOSTILE = ["<script>", "=1+1", 'a"b', "@sum", "-2+3", "a,b;c", "^.*$", "*", "%s {0}", "日本😀"]


def download(client, job):
    response = client.get(f"/v1/jobs/{job['id']}/predictions", params={"format": "csv"})
    assert response.headers["x-content-type-options"] == "nosniff"
    return list(csv.DictReader(io.StringIO(response.text, newline="")))


@pytest.mark.parametrize("text", HOSTILE)
def test_any_text_can_name_a_column_and_a_class(client, text):
    table = mixed_table(labels=[text, "plain"])
    columns = {name: table[name].to_list() for name in ("size", "y")}
    columns[text] = columns["y"]
    file = io.StringIO()
    csv.writer(file).writerows([columns, *zip(*columns.values(), strict=True)])
    dataset = upload(client, file.getvalue(), name=text)
    assert get(client, f"/v1/datasets/{dataset['id']}")["name"] == text
    assert list(get(client, f"/v1/datasets/{dataset['id']}/rows")["items"][0]) == list(columns)

    job = train(client, dataset, target=text, positive_label=text, keep_columns=[text])
    assert result(client, job, "metrics")["classes"] == sorted([text, "plain"])
    assert {one["columns"][text] for one in predictions(client, job)} == {text, "plain"}
    shown = f"'{text}" if text[0] in "=@-" else text
    cells = download(client, job)
    for name in ("actual", "label", shown):
        assert {row[name] for row in cells} == {shown, "plain"}

    job = train(client, dataset, features=[text])
    assert predict(client, job, rows=[{text: text}])["predictions"] == [text]


def test_nul_in_a_name_or_a_label_is_stored_on_either_database(client):
    table = mixed_table(labels=["a\0b", "c"]).rename({"size": "si\0ze"})
    dataset = upload(client, table.write_json(), name="\0")
    assert get(client, f"/v1/datasets/{dataset['id']}") == dataset
    job = train(client, dataset, name="\0")
    assert current(client, job)["request"]["name"] == "\0"
    classes = result(client, job, "metrics")["classes"]
    assert get(client, f"/v1/models/{job['model_id']}")["classes"] == classes


def test_a_negative_number_is_still_a_number_in_a_download(client):
    table = mixed_table(labels=[-1, 1]).with_columns(code=pl.Series(["-1.5", "x"] * 60))
    cells = download(client, train(client, upload(client, table), keep_columns=["code"]))
    assert {row["actual"] for row in cells} == {"-1", "1"}
    assert {row["code"] for row in cells} == {"-1.5", "x"}


def test_a_kept_column_does_not_replace_one_of_ours(client):
    dataset = upload(client, mixed_table().rename({"colour": "label"}))
    cells = download(client, train(client, dataset, keep_columns=["label"]))
    assert {row["label"] for row in cells} == {"no", "yes"}
    assert {row["label_"] for row in cells} == {"red", "green", "blue"}
