"""Sweep jobs over HTTP."""

import pytest

from tests.calls import all_items, get, post_job, refusal, result, train

DEPTHS = {"name": "decision_tree", "grid": {"max_depth": [1, 2, 8], "pruning": ["none", "holdout"]}}


@pytest.mark.parametrize(("metric", "sign"), [("accuracy", -1), ("log_loss", 1)])
def test_a_sweep_ranks_its_candidates_and_marks_the_best_as_optimistic(
    client, dataset, metric, sign
):
    job = train(client, dataset, "y", DEPTHS, kind="sweep", metric=metric)
    ranked = all_items(client, f"/v1/jobs/{job['id']}/candidates", limit=4)
    values = [sign * one["test"][metric]["value"] for one in ranked]
    assert values == pytest.approx(sorted(values))
    assert [one["rank"] for one in ranked] == [1, 2, 3, 4, 5, 6]
    assert [one["optimistic"] for one in ranked] == [True] + [False] * 5
    by_index = {
        one["index"]: (one["params"]["max_depth"], one["params"]["pruning"]) for one in ranked
    }
    assert (by_index[0], by_index[1], by_index[5]) == ((1, "none"), (1, "holdout"), (8, "holdout"))
    assert (job["summary"]["value"], job["summary"]["optimistic"]) == (sign * values[0], True)
    assert (job["model_id"], job["progress"]["done"], job["progress"]["total"]) == (None, 60, 60)


def test_the_default_grid_is_the_listed_one_less_what_params_set(client, dataset):
    listed = {one["name"]: one["default_grid"] for one in get(client, "/v1/learners")["items"]}
    learner = {"name": "naive_bayes", "params": {"alpha": 2}, "grid": "default"}
    job = train(client, dataset, "y", learner, kind="sweep")
    assert job["request"]["learner"]["grid"] == {"numeric": listed["naive_bayes"]["numeric"]}
    assert {one["params"]["alpha"] for one in result(client, job, "candidates")["items"]} == {2}
    again = client.post("/v1/jobs", json=job["request"], params={"wait": 300}).json()
    assert (again["request"], again["summary"]) == (job["request"], job["summary"])


def test_each_kind_of_job_points_to_its_own_results(client, dataset):
    sweep, single = train(client, dataset, "y", DEPTHS, kind="sweep"), train(client, dataset)
    assert "/candidates" in refusal(
        client.get(f"/v1/jobs/{sweep['id']}/roc"), 409, "wrong_job_kind"
    )
    assert "/metrics" in refusal(client.get(f"/v1/jobs/{single['id']}/candidates"), 409)
    assert client.delete(f"/v1/jobs/{sweep['id']}").status_code == 204


@pytest.mark.parametrize(
    ("grid", "fields", "code", "words"),
    [
        (None, {}, "grid_required", "learner.grid"),
        ({"max_depth": [1]}, {"evaluation": {"method": "none"}}, "evaluation_required", "none"),
        ({"max_dept": [1]}, {}, "unknown_field", "max_depth"),
        ({"max_depth": [3, 0]}, {}, "invalid_request", "learner.grid.max_depth"),
        ({"max_depth": []}, {}, "invalid_request", "at least 1"),
        ({"max_depth": [1] * 40, "penalty": [0] * 40}, {}, "too_many_candidates", "1,600"),
        ({"max_depth": [1] * 999}, {"evaluation": {"repeats": 101}}, "too_many_fits", "1,008,990"),
    ],
)
def test_a_sweep_that_cannot_run_is_refused_at_submission(
    client, dataset, grid, fields, code, words
):
    learner = {"name": "decision_tree", "grid": grid}
    response = post_job(client, dataset, "y", learner, **{"kind": "sweep"} | fields)
    assert words in refusal(response, 422, code)
