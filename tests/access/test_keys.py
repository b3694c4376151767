"""A key's life, as running services see it."""

import asyncio
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import event
from typer.testing import CliRunner

from foldwise.cli.main import app
from foldwise.cli.serving import listen
from foldwise.errors import FoldwiseError, InvalidInput, Unauthorized, Unavailable
from foldwise.operations import keyring, keys
from foldwise.operations.keyring import FRESH_SECONDS, open_keyring
from foldwise.operations.service import open_service
from foldwise.settings import Settings
from foldwise.store.database import outage
from foldwise.store.opening import open_beside, open_database
from tests.access.keyholders import Keyholders, bearer
from tests.calls import answer, current, get, refusal, submit, upload
from tests.servers import FOLDWISE, eventually


@pytest.fixture
def url(tmp_path):
    return f"sqlite:///{tmp_path / 'foldwise.db'}"


def command(url, *arguments):
    environment = {"FOLDWISE_DATABASE_URL": url}
    return CliRunner().invoke(app, ["keys", *arguments], env=environment, catch_exceptions=False)


def identify(ring, key, is_from_memory=False):
    return asyncio.run(ring.identify(key.encode(), is_from_memory))


def test_the_first_key_closes_a_running_service_for_good(processes, monkeypatch):
    server = processes.serve("--no-worker")
    client, me = server.client, {"workspace": "default", "role": "write", "key_required": False}
    assert get(client, "/v1/me") == me
    dataset = upload(client, "y\na\nb\n")
    monkeypatch.setenv("FOLDWISE_DATABASE_URL", processes.database_url)
    arguments = [FOLDWISE, "keys", "create", "ci", "--workspace", "acme", "--role", "read"]
    [key] = subprocess.check_output(arguments, text=True).splitlines()
    me = {"workspace": "acme", "role": "read", "key_required": True}
    assert answer(client.get("/v1/me", headers=bearer(key))) == me
    refusal(client.get("/v1/me"), 401, "missing_key")

    with Keyholders(server, processes.database_url) as team:
        default, acme = team.new("default"), team.new("acme")
        assert get(default, "/v1/datasets")["items"] == [dataset]
        assert get(acme, "/v1/datasets")["items"] == []
        job = submit(acme, "ds_example", "species")
        with (
            ThreadPoolExecutor() as pool,
            acme.stream("GET", f"/v1/jobs/{job['id']}/events") as stream,
        ):
            waiting = pool.submit(acme.get, f"/v1/jobs/{job['id']}?wait=3600")
            current(acme, job, wait=0.1)
            team.revoke(acme)
            assert b"event: end" not in stream.read()
            refusal(waiting.result(), 401, "invalid_key")
        team.revoke(default)
    command(processes.database_url, "revoke", "ci")
    time.sleep(FRESH_SECONDS)
    refusal(client.get("/v1/me", headers=bearer(key)), 401, "invalid_key")
    refusal(client.get("/v1/me"), 401, "missing_key")
    assert key not in server.log


def test_keys_are_made_listed_and_revoked_on_a_fresh_database(url, tmp_path):
    made = [
        command(url, "create", "ci", "--workspace", workspace, "--role", "predict").stdout.strip()
        for workspace in "abc"
    ]
    stored = b"".join(path.read_bytes() for path in tmp_path.iterdir())
    assert not any(key[3:].encode() in stored for key in made)
    with pytest.raises(FoldwiseError, match="3 keys are named"):
        command(url, "revoke", "ci")
    with pytest.raises(FoldwiseError, match="no such key"):
        command(url, "revoke", "absent")

    def rows():
        return [line.split() for line in command(url, "list").stdout.splitlines()[1:]]

    assert [row[1:4] for row in rows()] == [["ci", workspace, "predict"] for workspace in "abc"]
    for n_live, which in zip(
        (2, 1, 0), (["ci", "--workspace", "a"], [made[1]], [rows()[2][0]]), strict=True
    ):
        command(url, "revoke", *which)
        assert [row[-1] == "-" for row in rows()] == [False] * (3 - n_live) + [True] * n_live


@pytest.mark.parametrize(("name", "workspace"), [("", "a"), ("a\nb", "a"), ("a", "a b"), ("a", "")])
def test_a_bad_name_is_refused_before_a_database_is_made(url, tmp_path, name, workspace):
    with pytest.raises(InvalidInput):
        command(url, "create", name, "--workspace", workspace, "--role", "read")
    assert list(tmp_path.iterdir()) == []


def test_a_key_that_ever_was_allows_listening_beyond_loopback(url, monkeypatch):
    monkeypatch.setattr("foldwise.cli.serving.is_loopback", lambda _: False)
    command(url, "list")
    with pytest.raises(InvalidInput, match="keys create"):
        listen(Settings(database_url=url), "127.0.0.1", 0)
    command(url, "create", "ci", "--role", "read")
    command(url, "revoke", "ci")
    listen(Settings(database_url=url), "127.0.0.1", 0).close()
    with open_service(Settings(database_url=url)) as service:
        assert identify(service.keys, "") is None


def test_the_servers_variable_does_not_promote_a_stored_key(url):
    with open_beside(url) as database:
        weak, revoked = (keys.create(database, name, "acme", "predict") for name in "ab")
        keys.revoke(database, "b")
        for key, expected in [
            ("its-own", ("default", "write")),
            (weak, ("acme", "predict")),
            (revoked, None),
            (f"fw_{'0' * 48}", None),
        ]:
            with open_keyring(database, Settings(api_key=key)) as ring:
                caller = identify(ring, key)
                assert (caller and (caller.workspace, caller.role)) == expected


def test_a_known_key_costs_no_query_and_an_unknown_one_a_single_reading(url, monkeypatch):
    monkeypatch.setattr(keyring, "POLL_SECONDS", 3600)
    monkeypatch.setattr(keyring, "FRESH_SECONDS", 3600)
    statements = []
    with open_beside(url) as database:
        key = keys.create(database, "ci", "acme", "read")
        with open_keyring(database, Settings()) as ring, database.peek() as connection:
            event.listen(
                connection.engine, "before_cursor_execute", lambda *_: statements.append(1)
            )
            for offered in [key, "wrong", f"fw_{'0' * 48}"] * 5:
                identify(ring, offered)
            assert len(statements) == 1


@pytest.mark.parametrize("has_keys", [True, False])
def test_without_its_database_a_process_only_predicts_and_not_for_long(url, monkeypatch, has_keys):
    def away():
        raise outage()

    def age(seconds):
        monkeypatch.setattr(keyring, "monotonic", lambda: time.monotonic() + seconds)

    with open_database(url) as database, open_beside(url) as beside:
        key = keys.create(beside, "ci", "acme", "write") if has_keys else ""
        with open_keyring(database, Settings(key_grace_seconds=600)) as ring:
            caller = identify(ring, key)
            database.peek = away
            with pytest.raises(Unavailable):
                identify(ring, f"fw_{'0' * 48}", is_from_memory=True)
            keys.revoke(beside, "ci") if has_keys else keys.create(beside, "ci", "acme", "read")
            age(2)
            assert identify(ring, key, is_from_memory=True) is caller
            with pytest.raises(Unavailable):
                identify(ring, key)
            age(601)
            with pytest.raises(Unavailable):
                identify(ring, key, is_from_memory=True)
            del database.peek
            assert eventually(lambda: identify(ring, key) is None)
            with pytest.raises(Unauthorized):
                caller.check()


def test_a_service_that_acts_for_nobody_reaches_no_data(url):
    with open_service(Settings(database_url=url)) as service:
        assert service.within("acme").workspace == "acme"
        with pytest.raises(RuntimeError, match="nobody"):
            _ = service.workspace
