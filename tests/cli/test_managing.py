"""`datasets`, `jobs` and `models`."""

import json
import pickle
import re

import polars as pl
import pytest

from tests.tables import features, mixed_table


def test_what_is_made_is_listed_shown_and_deleted(foldwise, as_json, table):
    dataset = foldwise("datasets", "upload", table).stdout.strip()
    job = foldwise("train", dataset, "-t", "y", "-l", "majority", "--no-wait").stdout.strip()
    model = as_json("jobs", "show", job, "--wait")["job"]["model_id"]
    assert [one["id"] for one in as_json("jobs", "--dataset", dataset)] == [job]
    for group, name, fact in [
        ("datasets", dataset, r"rooms +numeric +0 +5 +1 to 5"),
        ("jobs", job, r"accuracy 0\.500"),
        ("models", model, r"Predicts y: 'no', 'yes'"),
    ]:
        assert foldwise(group).stdout.splitlines()[1].startswith(name)
        assert json.loads(foldwise(group, "--json", "list").stdout)[0]["id"] == name
        assert re.search(fact, foldwise(group, "show", name).stdout)
        assert as_json(group, "delete", name) == {"deleted": name}
        foldwise(group, "show", name, exit_code=6)


def test_an_alias_is_released_and_rolled_back(foldwise, as_json, trained, table):
    first = trained["job"]["model_id"]
    second = as_json("train", table, "-t", "y", "-l", "majority")["job"]["model_id"]
    foldwise("models", "alias", "shop", first)
    assert [one["id"] for one in as_json("models", "--limit", 1)][:1] == [second]
    assert re.search(rf"{first} +shop", foldwise("models", "--limit", 1).stdout)
    foldwise("models", "alias", "shop", second, "--expect", second, exit_code=1)
    foldwise("models", "alias", "shop", second, "--expect", first)
    assert as_json("predict", table, "-m", "shop")["model_id"] == second
    foldwise("models", "rollback", "shop")
    assert foldwise("models", "alias", "shop").stdout == f"shop points at {first}\n"
    foldwise("models", "alias", "shop", "--delete")
    foldwise("models", "alias", "shop", exit_code=6)


def test_downloads_are_files_that_open(foldwise, as_json, trained, table, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    job, model = trained["job"]["id"], trained["job"]["model_id"]
    assert as_json("jobs", "report", job)["file"] == f"{job}.html"
    assert (tmp_path / f"{job}.html").read_bytes().lower().startswith(b"<!doctype html>")
    foldwise("models", "pickle", model)
    labels = pickle.loads((tmp_path / f"{model}.pkl").read_bytes()).predict(features(mixed_table()))
    assert list(labels) == as_json("predict", table, "-m", model)["predictions"]
    foldwise("jobs", "predictions", job, "-o", "rows.parquet")
    csv = pl.read_csv(foldwise("jobs", "predictions", job).stdout_bytes)
    assert pl.read_parquet("rows.parquet")["label"].to_list() == csv["label"].to_list()
    assert len(csv) == 120


@pytest.mark.parametrize(
    ("fields", "line"),
    [
        (
            {
                "kind": "sweep",
                "target": "y",
                "learner": {"name": "naive_bayes", "grid": {"alpha": [0.5, 2]}},
            },
            r"[12] +alpha=0\.5 +0\.\d{3}",
        ),
        ({"kind": "cluster", "clusters": 1}, r"\b0 +120 +\d+"),
        ({"kind": "project", "projection": {"method": "kernel_pca"}}, r"variance\n.* 0\.\d{3}"),
    ],
)
def test_any_kind_of_job_is_submitted_and_shown(foldwise, trained, fields, line):
    request = json.dumps({"dataset_id": trained["job"]["request"]["dataset_id"], **fields})
    assert re.search(line, foldwise("jobs", "submit", "-", stdin=request).stdout)
