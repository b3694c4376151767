"""A request is sent again only where that can do no harm."""

import io
import json
import os
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest

from foldwise import Client
from foldwise.client import ServiceFault, Unreachable
from foldwise.errors import InvalidInput, Unavailable
from tests.calls import get
from tests.client.proxy import CUT_ANSWER, LOSE_ANSWER, LOSE_REQUEST, STALL, Reply, closed_port
from tests.servers import PATIENCE
from tests.tables import features, mixed_table

MISHAPS = [LOSE_REQUEST, LOSE_ANSWER, Reply(503), CUT_ANSWER, Reply(429), Reply(502)]
CSV = mixed_table().write_csv().encode()


def keys(proxy):
    return [headers["idempotency-key"] for headers in proxy.seen]


def pipe_of(data):
    reading, writing = os.pipe()
    with os.fdopen(writing, "wb") as file:
        file.write(data)
    return os.fdopen(reading, "rb")


@pytest.mark.parametrize("opener", [io.BytesIO, pipe_of])
def test_an_upload_is_stored_once_and_whole_however_often_it_is_sent(flaky, proxy, api, opener):
    before = {one.id for one in api.datasets()}
    proxy.faults += MISHAPS
    with opener(CSV) as file:
        dataset = flaky.upload(file)
    assert dataset.n_rows == 120
    assert {one.id for one in api.datasets()} - before == {dataset.id}
    assert keys(proxy) == keys(proxy)[:1] * 7


def test_a_job_is_made_once_for_each_call(flaky, proxy, api):
    dataset = api.upload(CSV)
    proxy.faults += MISHAPS
    jobs = [flaky.train(dataset, "y", "majority", wait=False) for _ in range(2)]
    assert [one.id for one in api.jobs(dataset=dataset)] == [jobs[1].id, jobs[0].id]
    assert len(set(keys(proxy))) == 2


def test_reads_and_predictions_are_repeated_after_ever_longer_pauses(
    flaky, proxy, pauses, api, job
):
    rows = features(mixed_table(5))
    proxy.faults += MISHAPS
    assert flaky.predict(job, rows) == api.predict(job, rows)
    assert pauses == sorted(set(pauses))
    assert len(pauses) == len(MISHAPS)
    proxy.faults += MISHAPS
    assert flaky.metrics(job) == api.metrics(job)


def test_a_rollback_whose_answer_is_lost_does_not_go_back_twice(flaky, proxy, api, dataset):
    jobs = [api.train(dataset, "y", "majority", evaluation={"method": "none"}) for _ in range(3)]
    for job in jobs:
        api.set_alias("rolled", job)
    proxy.faults += [Reply(429), LOSE_ANSWER]
    with pytest.raises(Unreachable, match="may or may not") as caught:
        flaky.roll_back("rolled")
    assert caught.value.code == "connection_lost"
    assert api.alias("rolled").model_id == jobs[1].model_id


@pytest.mark.parametrize("fault", [LOSE_REQUEST, Reply(503)])
def test_a_deletion_is_not_repeated(flaky, proxy, fault):
    proxy.faults.append(fault)
    with pytest.raises(Unavailable):
        flaky.delete_alias("any")
    assert len(proxy.seen) == 1


def test_a_refusal_is_not_repeated(flaky, proxy, dataset):
    with pytest.raises(InvalidInput):
        flaky.train(dataset, "no such column")
    assert len(proxy.seen) == 1


def test_retry_after_is_obeyed_unless_it_is_long(flaky, proxy, pauses):
    waits = ["7", "Wed, 21 Oct 2015 07:28:00 GMT", "3600"]
    proxy.faults += [Reply(503, {"retry-after": wait}) for wait in waits]
    with pytest.raises(Unavailable):
        flaky.health()
    assert pauses == [7, 0]


@pytest.mark.parametrize(
    ("fault", "code", "n_sent"),
    [(Reply(503), "http_503", 3), (LOSE_ANSWER, "connection_lost", 3), (STALL, "timed_out", 1)],
)
def test_retries_end(proxy, pauses, fault, code, n_sent):
    proxy.faults += [fault] * 5
    timeout = 0.5 if fault == STALL else PATIENCE
    with Client(proxy.url, retries=2, timeout=timeout) as api, pytest.raises(Unavailable) as caught:
        api.health()
    assert (caught.value.code, len(proxy.seen)) == (code, n_sent)


def test_an_absent_service_is_reported_soon_and_without_its_password(pauses):
    with (
        closed_port() as url,
        Client(url.replace("//", "//me:secret@")) as api,
        pytest.raises(Unreachable, match="foldwise serve") as caught,
    ):
        api.health()
    assert caught.value.code == "no_service"
    assert url in caught.value.detail
    assert "secret" not in caught.value.detail + repr(api)
    assert len(pauses) == 2


@pytest.mark.parametrize(
    ("reply", "code"),
    [
        (Reply(200), "unexpected_answer"),
        (Reply(500), "http_500"),
        (Reply(307, {"location": "/login"}), "http_307"),
    ],
)
def test_an_answer_that_is_not_foldwises_is_an_error(flaky, proxy, job, reply, code):
    proxy.faults.append(reply)
    with pytest.raises(ServiceFault) as caught:
        flaky.job(job)
    assert (caught.value.code, len(proxy.seen)) == (code, 1)


def test_what_a_newer_service_adds_is_ignored(flaky, proxy, http, api, job):
    newer, metrics = get(http, f"/v1/jobs/{job.id}"), get(http, f"/v1/jobs/{job.id}/metrics")
    newer["cost"] = newer["request"]["priority"] = 1
    metrics["test"]["new_metric"] = metrics["test"]["accuracy"]
    proxy.faults += [Reply(200, body=json.dumps(one).encode()) for one in (newer, metrics)]
    assert flaky.job(job) == job
    assert flaky.metrics(job) == api.metrics(job)


def test_waiting_outlasts_streams_that_break_or_end_early(flaky, proxy, job):
    proxy.faults += [CUT_ANSWER, Reply(200, body=b": heartbeat\n\n"), LOSE_ANSWER, Reply(503)]
    assert flaky.wait(job.id) == job
    assert len(proxy.seen) == 5


def test_waiting_in_vain_names_the_job_to_come_back_to(flaky, proxy, job):
    proxy.faults += [Reply(200, body=b"")] * 20
    with pytest.raises(Unreachable, match=job.id):
        flaky.wait(job.id)


def test_train_returns_although_the_service_is_killed_and_started_again(on_sqlite, api, job):
    first, is_waiting = on_sqlite.serve("--no-worker"), Event()
    url = first.client.base_url
    with Client(str(url), retries=30) as restarted, ThreadPoolExecutor() as pool:
        training = pool.submit(
            restarted.train, mixed_table(), "y", "naive_bayes", progress=lambda _: is_waiting.set()
        )
        assert is_waiting.wait(PATIENCE)
        first.kill()
        on_sqlite.start("serve", "--port", url.port).connect()
        assert training.result().summary == job.summary
        assert len(list(restarted.jobs())) == 1
