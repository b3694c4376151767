"""Two API processes on one PostgreSQL."""

import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import pytest
from sqlalchemy import text

from tests.calls import answer, refusal, train, upload
from tests.servers import Processes, eventually
from tests.stored import connected
from tests.tables import features, mixed_table

ROWS = {"rows": features(mixed_table(1))}


@pytest.fixture(scope="module")
def pair(postgres, tmp_path_factory):
    with Processes(tmp_path_factory.mktemp("pair"), postgres.new_database()) as processes:
        starting = [processes.start("serve", "--port", 0, *more) for more in ([], ["--no-worker"])]
        yield *(process.connect().client for process in starting), processes.database_url


@pytest.fixture
def new_model(pair):
    dataset = upload(pair[0], mixed_table())
    return lambda: train(pair[0], dataset, "y", "majority", evaluation={"method": "none"})[
        "model_id"
    ]


def call(client, name):
    return client.post(f"/v1/models/{name}/predict", json=ROWS)


def point(client, name, model_id):
    answer(client.put(f"/v1/aliases/{name}", json={"model_id": model_id}))


def test_no_call_fails_on_postgresql_while_models_are_released_and_deleted(pair, new_model):
    here, there, _ = pair
    released, done = [new_model() for _ in range(6)], threading.Event()
    point(here, "live", released[0])

    def keep_calling(client):
        seen = []
        while not done.wait(0.002):
            seen.append(released.index(answer(call(client, "live"))["model_id"]))
        return seen

    with ThreadPoolExecutor(2) as pool:
        callers = [pool.submit(keep_calling, client) for client in (here, there)]
        try:
            for old, new in pairwise(released):
                point(here, "live", new)
                assert here.delete(f"/v1/models/{old}").status_code == 204
                assert answer(call(here, "live"))["model_id"] == new
                eventually(lambda new=new: answer(call(there, "live"))["model_id"] == new)
        finally:
            done.set()
    for seen in (caller.result() for caller in callers):
        assert seen
        assert seen == sorted(seen)


def test_a_change_whose_signal_postgresql_lost_is_noticed(pair, new_model):
    here, there, url = pair
    old, new = new_model(), new_model()
    point(here, "quiet", old)
    assert [answer(call(there, name))["model_id"] for name in ("quiet", old)] == [old, old]
    with connected(url) as connection:
        connection.execute(text(f"UPDATE aliases SET model_id = '{new}' WHERE name = 'quiet'"))
        connection.execute(text(f"DELETE FROM models WHERE id = '{old}'"))
    eventually(lambda: answer(call(there, "quiet"))["model_id"] == new)
    eventually(lambda: call(there, old).status_code != 200)
    refusal(call(there, old), 404, "model_not_found")


def test_a_model_in_memory_is_served_without_asking_postgresql(pair, new_model):
    here, _, url = pair
    model_id = new_model()
    expected = answer(call(here, model_id))
    with connected(url) as connection:
        connection.execute(text("LOCK TABLE models, aliases, blob_chunks"))
        assert answer(call(here, model_id)) == expected
