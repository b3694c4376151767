from concurrent.futures import ThreadPoolExecutor
from datetime import datetime

import pytest

from tests.calls import (
    all_items,
    answer,
    cancel,
    current,
    ended,
    get,
    post_job,
    predict,
    predictions,
    refusal,
    result,
    submit,
    train,
    upload,
)
from tests.tables import features, mixed_table

RESULTS = ["metrics", "confusion-matrix", "roc", "precision-recall", "predictions"]


def test_a_submitted_job_is_queued_with_every_default_filled_in(idle):
    response = post_job(idle, upload(idle, mixed_table()), learner="random_forest", name="mine")
    job = answer(response, 202)
    assert get(idle, response.headers["location"]) == job
    assert (job["kind"], job["status"], job["attempt"]) == ("train", "queued", 0)
    assert job["progress"] == {"done": 0, "total": 11, "stage": "queued", "seconds_left": None}
    unset = ("error", "model_id", "summary", "started_at", "finished_at")
    assert [job[name] for name in unset] == [None] * 5
    filled = {"name": "mine", "seed": 0, "metric": "accuracy", "positive_label": "yes"}
    filled |= {"features": ["size", "weight", "colour", "rooms"], "time_limit_seconds": 21_600}
    assert job["request"].items() >= filled.items()
    assert job["request"]["learner"]["params"]["n_trees"] == 100
    method = {"method": "kfold", "folds": 10, "repeats": 1, "stratify": True}
    assert job["request"]["evaluation"].items() >= method.items()


def test_a_finished_job_has_its_summary_and_times(client, job):
    assert job["progress"] == {"done": 11, "total": 11, "stage": "finished", "seconds_left": None}
    assert (job["attempt"], job["error"]) == (1, None)
    times = [datetime.fromisoformat(job[f"{at}_at"]) for at in ("created", "started", "finished")]
    assert times == sorted(times)
    metrics = result(client, job, "metrics")
    assert job["summary"]["metric"] == "accuracy"
    assert job["summary"]["value"] == metrics["test"]["accuracy"]["value"] > 0.6
    assert job["summary"]["baseline"] == 0.5


def test_the_filled_in_request_gives_the_same_numbers_and_another_seed_does_not(client, dataset):
    first = train(client, dataset, learner="random_forest")
    again = ended(client, answer(client.post("/v1/jobs", json=first["request"]), 202))
    other = train(client, dataset, learner="random_forest", seed=1)
    assert again["request"] == first["request"]
    assert predictions(client, again) == predictions(client, first) != predictions(client, other)


def test_a_wait_that_runs_out_gives_the_job_as_it_is(idle):
    job = answer(post_job(idle, upload(idle, mixed_table()), wait=0.05), 202)
    assert current(idle, job, wait=0.05)["status"] == "queued"


def test_more_callers_can_wait_than_there_are_threads_and_all_hear_the_end(idle):
    job = submit(idle, upload(idle, mixed_table()))
    with ThreadPoolExecutor(60) as pool:
        waiting = [pool.submit(ended, idle, job) for _ in range(60)]
        assert current(idle, job, wait=0.3)["status"] == "queued"
        cancel(idle, job)
        assert {one.result()["status"] for one in waiting} == {"cancelled"}


def test_jobs_are_listed_newest_first_and_filtered(idle):
    mine, other = upload(idle, mixed_table()), upload(idle, mixed_table())
    first, _, last = submit(idle, mine), submit(idle, other), submit(idle, mine)
    first = cancel(idle, first)
    for query, expected in [
        ({"kind": "train", "limit": 1}, [last, first]),
        ({"status": "queued"}, [last]),
        ({"status": "cancelled"}, [first]),
        ({"status": "failed"}, []),
    ]:
        assert all_items(idle, "/v1/jobs", dataset_id=mine["id"], **query) == expected


def test_a_job_has_no_results_until_it_succeeds_and_goes_only_once_it_has_ended(idle):
    job = submit(idle, upload(idle, mixed_table()))
    path = f"/v1/jobs/{job['id']}"
    for name in RESULTS:
        refusal(idle.get(f"{path}/{name}"), 409, "job_not_finished")
    refusal(idle.delete(path), 409, "job_active")
    cancelled = cancel(idle, job)
    assert cancelled["status"] == "cancelled"
    assert cancel(idle, job) == cancelled
    for name in RESULTS:
        refusal(idle.get(f"{path}/{name}"), 409, "job_cancelled")
    assert idle.delete(path).status_code == 204


def test_cancelling_a_finished_job_changes_nothing(client, job):
    assert cancel(client, job) == job


def test_a_job_that_only_fits_has_a_model_and_no_scores(client, dataset):
    job = train(client, dataset, evaluation={"method": "none"})
    assert (job["summary"], job["progress"]["total"]) == (None, 1)
    for name in RESULTS:
        refusal(client.get(f"/v1/jobs/{job['id']}/{name}"), 409, "not_evaluated")
    assert len(predict(client, job, rows=features(mixed_table()))["predictions"]) == 120


def test_results_and_model_outlive_the_dataset(client):
    dataset = upload(client, mixed_table())
    job = train(client, dataset)
    assert client.delete(f"/v1/datasets/{dataset['id']}").status_code == 204
    assert all(result(client, job, name) for name in RESULTS)
    file = mixed_table().write_csv()
    assert client.post(f"/v1/models/{job['model_id']}/predict", content=file).status_code == 200
    refusal(post_job(client, dataset), 404, "dataset_not_found")


def test_the_model_outlives_its_job(client, dataset):
    job, rows = train(client, dataset), features(mixed_table())
    before = predict(client, job, rows=rows)
    result(client, job, "roc")
    assert client.delete(f"/v1/jobs/{job['id']}").status_code == 204
    for name in ["", "/findings", *(f"/{name}" for name in RESULTS)]:
        refusal(client.get(f"/v1/jobs/{job['id']}{name}"), 404, "job_not_found")
    assert predict(client, job, rows=rows) == before


@pytest.mark.parametrize(
    ("fields", "code", "hint"),
    [
        ({"target": "Y"}, "unknown_column", "'y'"),
        ({"features": ["sise"]}, "unknown_column", "'size'"),
        ({"exclude": ["sise"]}, "unknown_column", "'size'"),
        ({"types": {"sise": "numeric"}}, "unknown_column", "'size'"),
        ({"id_column": "sise"}, "unknown_column", "'size'"),
        ({"keep_columns": ["sise"]}, "unknown_column", "'size'"),
        ({"evaluation": {"method": "column", "fold_by": "sise"}}, "unknown_column", "'size'"),
        ({"sed": 1}, "unknown_field", "'seed'"),
        ({"evaluation": {"fold": 3}}, "unknown_field", "'folds'"),
        ({"learner": {"name": "naive_bayes", "params": {"alfa": 1}}}, "unknown_field", "'alpha'"),
        ({"learner": "random_forrest"}, "unknown_learner", "'random_forest'"),
        ({"learner": {"name": "random_forest", "params": {"n_trees": 0}}}, None, "n_trees"),
        ({"evaluation": {"method": "magic"}}, "invalid_request", "holdout"),
        ({"evaluation": {"folds": 1}}, "invalid_request", "folds"),
        ({"evaluation": {"folds": 121}}, "too_few_rows", "120"),
        ({"evaluation": {"method": "holdout", "train_fraction": 0.999}}, "too_few_rows", "test"),
        ({"evaluation": {"method": "column", "fold_by": "weight"}}, "missing_fold", "'weight'"),
        ({"evaluation": {"method": "column", "fold_by": "y"}}, "reserved_column", "fold_by"),
        ({"features": ["y"]}, "reserved_column", "target"),
        ({"features": []}, "no_features", "feature"),
        ({"types": {"colour": "numeric"}}, None, "'colour'"),
        ({"types": {"colour": "text"}, "features": ["colour"]}, "text_feature", "'colour'"),
        ({"target": "size"}, "continuous_target", "'size'"),
        ({"positive_label": "yess"}, "unknown_label", "'yes'"),
        ({"target": "colour", "positive_label": "red"}, "not_two_classes", "3"),
        ({"features": ["colour"], "evaluation": {"duplicates": "together"}}, "too_few_groups", "3"),
    ],
)
def test_what_cannot_run_is_refused_at_submission(client, dataset, fields, code, hint):
    assert hint in refusal(post_job(client, dataset, **fields), 422, code)


def test_learners_are_listed_with_the_schema_of_their_params(client):
    learners = {learner["name"]: learner for learner in all_items(client, "/v1/learners", limit=3)}
    assert learners.keys() >= {"majority", "naive_bayes", "decision_tree", "random_forest"}
    assert learners["random_forest"]["params"]["properties"]["n_trees"]["default"] == 100
