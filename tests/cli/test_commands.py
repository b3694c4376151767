import re
import signal
import socket
import sys

import pytest

from tests.calls import current, submit
from tests.servers import Process
from tests.stored import count


def refused(process):
    """What a command said, which must be one line with exit code 1."""
    assert process.exit_code() == 1
    [line] = process.log.splitlines()
    assert line.startswith("foldwise: ")
    return line


def test_the_demo_prints_a_result_and_links_that_work(on_sqlite):
    demo = on_sqlite.start("demo", "--port", 0, api_key="a-key").connect()
    demo.await_log("Still serving|The job is|Traceback")
    assert float(re.search(r"\baccuracy\W+([\d.]+)", demo.log)[1]) > 0.93
    links = re.findall(r"^(?:Metrics|ROC|Model|Swagger UI) +(\S+)", demo.log, re.MULTILINE)
    headers = {"authorization": "Bearer a-key"}
    assert [demo.client.get(link, headers=headers).status_code for link in links] == [200] * 4


def test_migrate_makes_the_tables_and_can_be_repeated(processes):
    for _ in range(2):
        migrate = processes.start("migrate")
        assert migrate.exit_code() == 0
        assert "up to date" in migrate.log
    assert count(processes.database_url, "jobs") == 0


@pytest.mark.skipif(sys.platform != "linux", reason="only there can the data folder be moved")
def test_with_no_settings_the_database_is_in_the_users_data_folder(tmp_path):
    migrate = Process(tmp_path, ["migrate"])
    assert migrate.exit_code() == 0
    [path] = migrate.folder.glob("data/foldwise/foldwise.db")
    assert str(path) in migrate.log


def test_a_live_sqlite_file_is_refused_to_other_commands(on_sqlite):
    client = on_sqlite.serve("--no-worker").client
    job = submit(client, "ds_example", "species")
    for command in (["serve", "--port", 0], ["worker"], ["migrate"]):
        assert "Another Foldwise process" in refused(on_sqlite.start(*command))
    assert current(client, job) == job


def test_listening_beyond_loopback_needs_a_key(on_sqlite, tmp_path):
    assert "FOLDWISE_API_KEY" in refused(on_sqlite.start("serve", "--host", "0.0.0.0", "--port", 0))
    assert not (tmp_path / "foldwise.db").exists()


@pytest.mark.parametrize("command", ["serve", "demo"])
def test_a_port_that_is_taken_is_refused(on_sqlite, command):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "--port" in refused(on_sqlite.start(command, "--port", taken.getsockname()[1]))


@pytest.mark.parametrize(
    ("name", "value"),
    [("job_slots", 0), ("lease_seconds", "inf"), ("api_key", " "), ("database_url", "a.db")],
)
def test_a_bad_setting_is_refused_by_name(on_sqlite, name, value):
    assert f"FOLDWISE_{name.upper()}" in refused(on_sqlite.start("migrate", **{name: value}))


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_a_stopping_service_answers_those_who_wait(on_sqlite):
    server = on_sqlite.serve("--no-worker")
    job = submit(server.client, "ds_example", "species")
    with socket.create_connection(("127.0.0.1", server.client.base_url.port)) as waiting:
        request = f"GET /v1/jobs/{job['id']}?wait=86400 HTTP/1.1\r\nHost: localhost\r\n\r\n"
        waiting.sendall(request.encode())
        current(server.client, job, wait=0.2)
        server.send_signal(signal.SIGTERM)
        assert waiting.recv(12) == b"HTTP/1.1 200"
    assert server.exit_code() == 0
