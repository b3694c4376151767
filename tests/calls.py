"""The calls that most tests of the service make."""

import json

import polars as pl

from tests.servers import PATIENCE, eventually


def _refuse_constant(name):
    raise AssertionError(f"{name} is not JSON.")


def answer(response, status=200):
    """The body, which must be strict JSON under this status."""
    assert response.status_code == status, response.text
    return json.loads(response.content, parse_constant=_refuse_constant)


def refusal(response, status, code=None):
    """The `detail` of what must be a problem with this status and code."""
    problem = answer(response, status)
    assert response.headers["content-type"] == "application/problem+json"
    assert problem["status"] == status
    assert problem["code"] == (code or problem["code"]), problem["detail"]
    return problem["detail"]


def get(client, path, **query):
    return answer(client.get(path, params=query))


def all_items(client, path, limit=10_000, **query):
    """Every page of a list."""
    page = get(client, path, limit=limit, **query)
    items = page["items"]
    while page["next_cursor"] is not None:
        page = get(client, path, limit=limit, cursor=page["next_cursor"], **query)
        items += page["items"]
    return items


def upload(client, table, **options):
    """The dataset made from a file's text or bytes, a polars frame or a dict of columns."""
    if isinstance(table, dict | pl.DataFrame):
        table = pl.DataFrame(table).write_csv()
    return answer(client.post("/v1/datasets", content=table, params=options), 201)


def post_job(client, dataset, target="y", learner="decision_tree", wait=0, **fields):
    """The raw response. `dataset` may be its id, and `learner` its name."""
    request = {
        "dataset_id": dataset if isinstance(dataset, str) else dataset["id"],
        "target": target,
        "learner": {"name": learner} if isinstance(learner, str) else learner,
        **fields,
    }
    return client.post("/v1/jobs", json=request, params={"wait": wait})


def submit(client, *arguments, **fields):
    """The job, queued."""
    return answer(post_job(client, *arguments, **fields), 202)


def train(client, *arguments, **fields):
    """The job, once it has succeeded."""
    job = answer(post_job(client, *arguments, wait=PATIENCE, **fields))
    assert job["status"] == "succeeded", job["error"]
    return job


def result(client, job, name, **query):
    """Such as its `metrics` or `roc`."""
    return get(client, f"/v1/jobs/{job['id']}/{name}", **query)


def predictions(client, job):
    return all_items(client, f"/v1/jobs/{job['id']}/predictions")


def findings(client, job):
    """By their codes."""
    return {found["code"]: found for found in result(client, job, "findings")["items"]}


def post_predict(client, job, **request):
    """The raw response of the job's model. `request` is as for httpx."""
    return client.post(f"/v1/models/{job['model_id']}/predict", **request)


def predict(client, job, **body):
    return answer(post_predict(client, job, json=body))


def current(client, job, wait=0):
    return get(client, f"/v1/jobs/{job['id']}", wait=wait)


def ended(client, job):
    return current(client, job, wait=PATIENCE)


def cancel(client, job):
    return answer(client.post(f"/v1/jobs/{job['id']}/cancel"))


def under_way(client, job, attempt=1):
    """The job, once this attempt has fitted a model and has more to fit."""

    def look():
        now = current(client, job)
        assert now["status"] in ("queued", "running"), now
        return now if now["attempt"] == attempt and now["progress"]["done"] else None

    return eventually(look, f"attempt {attempt} to make progress")
