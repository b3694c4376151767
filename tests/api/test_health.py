import pytest

from tests.calls import get, refusal, train, upload
from tests.postgres import running_cluster
from tests.servers import Processes, eventually
from tests.tables import mixed_table


@pytest.mark.parametrize("path", ["/health/live", "/health/ready"])
def test_a_working_service_is_healthy(client, path):
    assert get(client, path) == {"status": "ok"}


def test_the_service_outlasts_a_database_that_goes_away(postgres_binaries, tmp_path):
    with (
        running_cluster(postgres_binaries) as cluster,
        Processes(tmp_path, cluster.new_database()) as processes,
    ):
        server = processes.serve()
        client = server.client
        dataset = upload(client, mixed_table())
        cluster.stop()
        assert get(client, "/health/live") == {"status": "ok"}
        for path in ("/health/ready", "/v1/datasets"):
            response = client.get(path)
            refusal(response, 503, "database_unavailable")
            assert "retry-after" in response.headers
        cluster.start()
        eventually(lambda: client.get("/health/ready").is_success)
        assert train(client, dataset, learner="majority")["attempt"] == 1
        assert cluster.password not in server.log
