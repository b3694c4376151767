"""The indirect ways by which one workspace might reach another's things."""

import pytest

from tests.calls import (
    all_items,
    answer,
    get,
    post_job,
    post_predict,
    predict,
    refusal,
    result,
    train,
    upload,
)
from tests.servers import PATIENCE
from tests.tables import mixed_table

TABLE = mixed_table().write_csv()


@pytest.fixture(scope="module")
def other(team):
    return team.new("other")


@pytest.fixture(scope="module")
def others_job(other):
    return train(other, upload(other, TABLE), learner="majority")


def test_an_id_in_a_body_or_a_query_finds_nothing_of_anothers(acme, other, others_job):
    own = others_job["request"]["dataset_id"]
    for like in (acme.dataset_id, acme.model_id, "live"):
        refusal(other.post("/v1/datasets", content=TABLE, params={"like": like}), 404)
    test_set = {"method": "test_set", "dataset_id": acme.dataset_id}
    refusal(post_job(other, own, evaluation=test_set), 404, "dataset_not_found")
    refusal(post_job(other, own, tuning={"evaluation": test_set}), 422)
    for name in (acme.model_id, "live"):
        for fields in (
            {"kind": "predict", "model_id": name},
            {"kind": "compare", "models": [others_job["model_id"], name]},
        ):
            response = other.post("/v1/jobs", json={"dataset_id": own, **fields})
            refusal(response, 404, "model_not_found")
        refusal(other.put("/v1/aliases/copy", json={"model_id": name}), 404, "model_not_found")
        refusal(post_predict(other, {"model_id": name}, content=TABLE), 404, "model_not_found")
    assert get(other, "/v1/jobs", dataset_id=acme.dataset_id)["items"] == []


def test_one_alias_name_means_a_model_of_each_workspace(acme, other, others_job):
    own = {"model_id": others_job["model_id"]}
    expecting = other.put("/v1/aliases/live", json=own | {"expected_model_id": "live"})
    assert acme.model_id not in refusal(expecting, 409, "alias_moved")
    answer(other.put("/v1/aliases/live", json=own))
    for client, model_id in [(acme.client, acme.model_id), (other, own["model_id"])] * 2:
        assert predict(client, {"model_id": "live"}, rows=acme.rows)["model_id"] == model_id
        assert get(client, "/v2/models/live")["versions"] == [model_id]
        history = get(client, "/v1/aliases/live/history")["items"]
        assert [change["model_id"] for change in history] == [model_id]
    assert other.delete("/v1/aliases/live").status_code == 204
    assert get(acme.client, "/v1/aliases/live")["model_id"] == acme.model_id


def test_the_example_ids_stand_for_each_workspaces_own(team, other):
    newcomer = team.new("newcomer")
    first = train(other, "ds_example", "species", "majority")
    for path in ("/v1/jobs/job_example", "/v1/models/mod_example", "/v2/models/mod_example"):
        assert newcomer.get(path).status_code == 404
    second = train(newcomer, "ds_example", "species", "majority")
    for client, job in ((other, first), (newcomer, second)):
        assert get(client, "/v1/jobs/job_example") == job
        assert get(client, "/v1/models/mod_example")["id"] == job["model_id"]
        assert get(client, "/v1/jobs", dataset_id="ds_example")["items"] == [job]


def test_an_idempotency_key_belongs_to_its_workspace(team):
    clients, headers = [team.new("left"), team.new("right")] * 2, {"Idempotency-Key": "same"}
    job = {"dataset_id": "ds_example", "target": "species", "learner": {"name": "majority"}}
    for path, body in (("/v1/datasets", {"content": TABLE}), ("/v1/jobs", {"json": job})):
        ids = [client.post(path, headers=headers, **body).json()["id"] for client in clients]
        assert ids[0] == ids[2] != ids[1] == ids[3]


def test_a_comparisons_jobs_and_models_stay_in_its_workspace(team, other, others_job):
    request = {
        "kind": "compare",
        "dataset_id": others_job["request"]["dataset_id"],
        "target": "y",
        "learners": [{"name": "majority"}, {"name": "knn"}],
        "evaluation": {"folds": 2},
    }
    job = answer(other.post("/v1/jobs", json=request, params={"wait": PATIENCE}))
    candidates, default = result(other, job, "candidates")["items"], team.new("default")
    assert len(candidates) == 2
    for one in candidates:
        for path in (f"/v1/jobs/{one['job_id']}", f"/v1/models/{one['model_id']}"):
            assert (other.get(path).status_code, default.get(path).status_code) == (200, 404)


def test_cursors_page_a_workspace_and_do_not_count_anothers_records(team):
    quiet, busy = team.new("quiet"), team.new("busy")
    made = [upload(client, "y\na\nb\n")["id"] for client in [quiet, busy] * 3]
    assert [one["id"] for one in all_items(quiet, "/v1/datasets", limit=1)] == made[-2::-2]
    first, second = (get(quiet, "/v1/datasets", limit=limit)["next_cursor"] for limit in (1, 2))
    assert abs(int(first) - int(second)) > 1000
    for cursor in (first, "0", "9" * 15):
        assert {one["id"] for one in get(busy, "/v1/datasets", cursor=cursor)["items"]} <= set(
            made[1::2]
        )


def test_the_predict_role_gets_explanations_but_no_neighbours(team, acme, other, others_job):
    body = {"rows": acme.rows, "explain": True}
    weak = team.new("acme", "predict")
    refusal(post_predict(weak, acme.job, json=body), 403, "role_too_weak")
    as_file = post_predict(weak, acme.job, content=TABLE, params={"explain": True})
    refusal(as_file, 403, "role_too_weak")
    assert predict(team.new("acme", "read"), acme.job, **body)["explanations"][0]["neighbours"]
    bayes = train(other, others_job["request"]["dataset_id"], learner="naive_bayes")
    assert predict(team.new("other", "predict"), bayes, **body)["explanations"][0]["columns"]
