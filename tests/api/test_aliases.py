import secrets
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.calls import all_items, answer, get, refusal, train
from tests.tables import features, mixed_table

ROWS = {"rows": features(mixed_table(2))}


@pytest.fixture
def name():
    return f"live-{secrets.token_hex(4)}"


@pytest.fixture
def new_model(client, dataset):
    unscored = {"learner": "majority", "evaluation": {"method": "none"}}
    return lambda: train(client, dataset, **unscored)["model_id"]


def point(client, name, model_id, **fields):
    return client.put(f"/v1/aliases/{name}", json={"model_id": model_id, **fields})


def served_by(client, name):
    return answer(client.post(f"/v1/models/{name}/predict", json=ROWS))["model_id"]


def test_an_alias_works_wherever_a_model_id_does(client, name, new_model):
    model_id = new_model()
    alias = answer(point(client, name, model_id))
    assert (alias["name"], alias["model_id"]) == (name, model_id)
    assert get(client, f"/v1/aliases/{name}") == alias == all_items(client, "/v1/aliases")[0]
    assert served_by(client, name) == model_id
    for route in ("", "/pickle", "/structure"):
        by_alias, by_id = (client.get(f"/v1/models/{one}{route}") for one in (name, model_id))
        assert (by_alias.status_code, by_alias.content) == (200, by_id.content)
    assert answer(point(client, f"{name}.copy", name))["model_id"] == model_id


def test_a_release_takes_effect_at_once_and_each_rollback_undoes_one(client, name, new_model):
    first, second, third = new_model(), new_model(), new_model()
    for model_id in (first, second, second, third):
        answer(point(client, name, model_id))
        assert served_by(client, name) == model_id
    for model_id in (second, first):
        assert answer(client.post(f"/v1/aliases/{name}/rollback"))["model_id"] == model_id
        assert served_by(client, name) == model_id
    refusal(client.post(f"/v1/aliases/{name}/rollback"), 409, "no_earlier_model")
    history = all_items(client, f"/v1/aliases/{name}/history", limit=2)
    assert [(one["action"], one["previous_model_id"], one["model_id"]) for one in history] == [
        ("rollback", second, first),
        ("rollback", third, second),
        ("release", second, third),
        ("release", first, second),
        ("release", None, first),
    ]


def test_an_alias_that_is_not_where_it_was_expected_stays_put(client, name, new_model):
    first, second = new_model(), new_model()
    refusal(point(client, name, first, expected_model_id=second), 409, "alias_moved")
    answer(point(client, name, first))
    answer(point(client, name, second, expected_model_id=first))
    stale = {"expected_model_id": first}
    assert second in refusal(point(client, name, first, **stale), 409, "alias_moved")
    refusal(client.post(f"/v1/aliases/{name}/rollback", json=stale), 409, "alias_moved")
    assert served_by(client, name) == second


def test_of_racing_releases_that_expect_one_model_one_wins(client, name, new_model):
    first, *others = [new_model() for _ in range(4)]
    answer(point(client, name, first))
    with ThreadPoolExecutor(3) as pool:
        sent = pool.map(lambda one: point(client, name, one, expected_model_id=first), others)
    assert sorted(response.status_code for response in sent) == [200, 409, 409]


def test_a_model_can_be_deleted_once_no_alias_points_at_it(client, name, new_model):
    first, second = new_model(), new_model()
    answer(point(client, name, first))
    for path in (first, name):
        assert name in refusal(client.delete(f"/v1/models/{path}"), 409, "model_aliased")
    answer(point(client, name, second))
    assert client.delete(f"/v1/models/{first}").status_code == 204
    refusal(client.post(f"/v1/aliases/{name}/rollback"), 409, "earlier_model_deleted")
    assert served_by(client, name) == second
    assert client.delete(f"/v1/aliases/{name}").status_code == 204
    refusal(client.post(f"/v1/models/{name}/predict", json=ROWS), 404, "model_not_found")
    for route in ("", "/history"):
        refusal(client.get(f"/v1/aliases/{name}{route}"), 404, "alias_not_found")
    assert client.delete(f"/v1/models/{second}").status_code == 204


def test_of_a_release_and_a_deletion_that_race_one_wins(client, name, new_model):
    with ThreadPoolExecutor(2) as pool:
        for model_id in [new_model() for _ in range(5)]:
            release = pool.submit(point, client, name, model_id)
            deletion = pool.submit(client.delete, f"/v1/models/{model_id}")
            statuses = release.result().status_code, deletion.result().status_code
            assert statuses in [(200, 409), (404, 204)]


@pytest.mark.parametrize("bad", ["mod_example", "mod_1", "a b", "-a", "é", "a%00", "a" * 65])
def test_a_name_that_is_not_plain_or_could_be_an_id_is_refused(client, job, bad):
    refusal(point(client, bad, job["model_id"]), 422, "invalid_alias")
    refusal(client.get(f"/v1/aliases/{bad}"), 404, "alias_not_found")
