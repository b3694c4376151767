"""Idempotency keys and progress events."""

import json
import uuid
from concurrent.futures import ThreadPoolExecutor

from tests.calls import answer, cancel, ended, refusal, submit
from tests.tables import mixed_table


def keyed():
    return {"Idempotency-Key": str(uuid.uuid4())}


def test_twins_of_an_upload_make_one_dataset(client):
    headers, text = keyed(), mixed_table().write_csv()

    def send(text=text, **query):
        return client.post("/v1/datasets", content=text, params=query, headers=headers)

    refusal(send(""), 422)  # A refusal does not use the key up.
    with ThreadPoolExecutor(6) as pool:
        first, *others = (answer(one, 201) for one in pool.map(send, [text] * 6))
    assert others == [first] * 5
    for other in (send(text + "1,2,red,3,no\n"), send(name="other")):
        assert first["id"] in refusal(other, 422, "idempotency_key_reused")
    client.delete(f"/v1/datasets/{first['id']}")
    assert answer(send(), 201)["id"] != first["id"]


def test_twins_of_a_job_make_one_job(client, dataset):
    headers = keyed()
    request = {"dataset_id": dataset["id"], "target": "y", "learner": {"name": "majority"}}

    def send(body):
        return client.post("/v1/jobs", json=body, headers=headers)

    with ThreadPoolExecutor(6) as pool:
        (job_id,) = {one.json()["id"] for one in pool.map(send, [request] * 6)}
    done = ended(client, {"id": job_id})
    assert answer(send(dict(reversed(request.items())))) == done
    refusal(send(request | {"seed": 1}), 422, "idempotency_key_reused")


def events(client, job):
    with client.stream("GET", f"/v1/jobs/{job['id']}/events") as response:
        assert response.headers["content-type"].startswith("text/event-stream")
        for line in response.iter_lines():
            field, _, value = line.partition(": ")
            if field == "event":
                name = value
            elif field == "data":
                yield name, json.loads(value)


def test_events_follow_a_job_with_its_time_left_until_it_ends(client, dataset):
    job = submit(client, dataset, learner="random_forest", evaluation={"repeats": 2000})
    seen = []
    for name, data in events(client, job):
        seen.append((name, data))
        if data["progress"]["seconds_left"]:
            cancel(client, job)
    assert [name for name, _ in seen] == ["progress"] * (len(seen) - 1) + ["end"]
    done = [data["progress"]["done"] for _, data in seen]
    assert done == sorted(done)
    assert 0 < done[-1] < job["progress"]["total"]
    assert seen[-1][1] == ended(client, job)
    assert (seen[-1][1]["status"], seen[-1][1]["progress"]["seconds_left"]) == ("cancelled", None)


def test_an_ended_job_ends_its_stream_at_once_and_an_unknown_one_has_none(client, job):
    assert list(events(client, job))[-1] == ("end", job)
    refusal(client.get("/v1/jobs/job_none/events"), 404, "job_not_found")
