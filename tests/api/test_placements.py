import io

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose

from tests.calls import all_items, answer, findings, predict, refusal, result, train, upload
from tests.ml.kernels.clouds import as_table, rings
from tests.servers import PATIENCE

FISHER = {"method": "kernel_discriminant"}


@pytest.fixture
def dataset(client):
    """Rings, of which the last two rows have no class."""
    row = pl.int_range(pl.len())
    table = as_table(*rings(60)).with_columns(
        y=pl.when(row < 58).then(pl.col("y").replace_strict({0: "in", 1: "=out"})),
        key=pl.format("k{}", row),
        cluster=row * 0.5,
    )
    return upload(client, table)


def post(client, dataset, kind, **fields):
    request = {"kind": kind, "dataset_id": dataset["id"], "features": ["x0", "x1"], **fields}
    return client.post("/v1/jobs", json=request, params={"wait": PATIENCE})


def finished(client, *arguments, **fields):
    job = answer(post(client, *arguments, **fields))
    assert (job["status"], job["model_id"]) == ("succeeded", None), job["error"]
    return job


def download(client, job, format):
    response = client.get(f"/v1/jobs/{job['id']}/rows", params={"format": format})
    return (pl.read_csv if format == "csv" else pl.read_parquet)(io.BytesIO(response.content))


def test_every_row_gets_its_cluster_beside_its_label_id_and_kept_columns(client, dataset):
    fields = {"clusters": 2, "gamma": 1, "target": "y", "keep_columns": ["cluster"]}
    job = finished(client, dataset, "cluster", **fields)
    assert client.delete(f"/v1/datasets/{dataset['id']}").status_code == 204
    items = all_items(client, f"/v1/jobs/{job['id']}/rows", limit=25)
    assert items == [
        {
            "row": row,
            "cluster": row % 2,
            "label": ["in", "=out"][row % 2] if row < 58 else None,
            "id": f"k{row}",
            "columns": {"cluster": row / 2},
        }
        for row in range(60)
    ]
    assert result(client, job, "rows", cursor=999)["items"] == []
    overview = result(client, job, "clusters")
    assert overview["classes"] == ["=out", "in"]
    summed = [(one["size"], one["counts"], one["central_row"] % 2) for one in overview["clusters"]]
    assert summed == [(30, [0, 29], 0), (30, [29, 0], 1)]
    assert 0 < overview["inertia"] < overview["total_inertia"]
    file = download(client, job, "csv")
    assert file.columns == ["row", "cluster", "label", "id", "cluster_"]
    assert file.row(1) == (1, 1, "'=out", "k1", 0.5)


def test_coordinates_come_with_the_variance_that_they_explain(client, dataset):
    job = finished(client, dataset, "project", projection={"method": "kernel_pca"})
    assert job["request"]["projection"]["components"] == 2
    items = result(client, job, "rows")["items"]
    assert {item["label"] for item in items} == {None}
    coordinates = np.array([item["coordinates"] for item in items])
    components = result(client, job, "components")["components"]
    assert_allclose([one["explained_variance"] for one in components], coordinates.var(axis=0))
    assert 0.3 < sum(one["explained_variance_ratio"] for one in components) < 1
    file = download(client, job, "parquet")
    assert file.columns == ["row", "component_1", "component_2", "id"]
    assert_allclose(file[:, 1:3], coordinates)
    for route in ("metrics", "predictions", "roc", "candidates", "clusters"):
        response = client.get(f"/v1/jobs/{job['id']}/{route}")
        assert f"{job['id']}/rows" in refusal(response, 409, "wrong_job_kind")


def test_the_discriminant_places_rows_without_a_class_among_their_kind(client, dataset):
    job = finished(client, dataset, "project", projection=FISHER, target="y")
    sides = [np.sign(item["coordinates"]).item() for item in result(client, job, "rows")["items"]]
    assert sides == [sides[0], -sides[0]] * 30
    assert "2 rows without one" in findings(client, job)["projection_saw_labels"]["detail"]


def test_a_served_model_projects_raw_rows(client, dataset):
    job = train(client, dataset, projection=FISHER, features=["x0", "x1"])
    said = predict(client, job, rows=[{"x0": 0.1, "x1": 0.2}, {"x0": -3, "x1": 0}])
    assert said["predictions"] == ["in", "=out"]
    assert "metrics" in refusal(client.get(f"/v1/jobs/{job['id']}/rows"), 409, "wrong_job_kind")


def test_what_cannot_run_is_refused_at_submission(client, dataset):
    for kind, fields, code in [
        ("project", {"projection": FISHER}, "target_required"),
        (
            "project",
            {"projection": FISHER | {"components": 2}, "target": "y"},
            "too_many_components",
        ),
        ("cluster", {"clusters": 61}, "too_many_clusters"),
        ("cluster", {"kernel": "linear", "gamma": 1}, "param_has_no_effect"),
        ("cluster", {"target": "nope"}, "unknown_column"),
        ("cluster", {"target": "x0"}, "continuous_target"),
        ("cluster", {"target": "y", "features": ["y"]}, "reserved_column"),
    ]:
        refusal(post(client, dataset, kind, **fields), 422, code)
