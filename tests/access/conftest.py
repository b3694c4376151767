from types import SimpleNamespace

import pytest

from tests.access.keyholders import Keyholders
from tests.calls import answer, predict, result, train, upload
from tests.servers import Processes
from tests.tables import features, mixed_table


@pytest.fixture(scope="session")
def team(new_database, tmp_path_factory):
    """A service that requires keys."""
    with Processes(tmp_path_factory.mktemp("team"), new_database()) as processes:
        server = processes.serve(job_slots=1)
        with Keyholders(server, processes.database_url) as keyholders:
            answer(keyholders.new("default").get("/v1/me"))
            yield keyholders


@pytest.fixture(scope="session")
def acme(team):
    """A workspace with one of everything, all of it in the service's caches. It stays as it is."""
    client, table = team.new("acme"), mixed_table()
    dataset = upload(client, table)
    job = train(client, dataset, learner="knn", evaluation={"folds": 2})
    rows = features(table[:1])
    answer(client.put("/v1/aliases/live", json={"model_id": job["model_id"]}))
    for name in (job["model_id"], "live"):
        predict(client, {"model_id": name}, rows=rows)
    result(client, job, "roc")
    ids = {"dataset_id": dataset["id"], "job_id": job["id"], "model_id": job["model_id"]}
    return SimpleNamespace(client=client, job=job, rows=rows, ids=ids, **ids)
