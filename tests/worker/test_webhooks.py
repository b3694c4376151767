"""Webhooks, sent only to a receiver that the test starts on loopback."""

import base64
import hashlib
import hmac
import json
import queue
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from foldwise.operations.destinations import is_public
from tests.calls import cancel, post_job, refusal, result, submit, train
from tests.servers import PATIENCE, eventually

KEY = b"a key of twenty-four byt"
SECRET = "whsec_" + base64.b64encode(KEY).decode()
JOB = {"dataset": "ds_example", "target": "species", "learner": "majority"}


class Receiver(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["content-length"]))
        self.server.calls.put((self.path, self.headers, body))
        self.send_response(self.server.statuses.pop(0) if self.server.statuses else 204)
        self.send_header("Location", "/elsewhere")
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def receiver():
    with ThreadingHTTPServer(("127.0.0.1", 0), Receiver) as server:
        server.calls, server.statuses = queue.Queue(), []
        server.host = f"localhost:{server.server_port}"
        server.webhook = {"url": f"http://{server.host}/hook?a=1", "secret": SECRET}
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def settled(client, job):
    def look():
        delivery = result(client, job, "webhook")
        return delivery["status"] in ("delivered", "failed") and delivery

    return eventually(look)


def test_a_webhook_outlives_a_crash_and_is_signed_and_retried(processes, receiver):
    first = processes.serve("--no-worker", webhook_allow_hosts=receiver.host)
    job = submit(first.client, **JOB, webhook=receiver.webhook)
    assert job["request"]["webhook"] == {"url": receiver.webhook["url"]}
    assert result(first.client, job, "webhook")["status"] == "waiting"
    job = cancel(first.client, job)
    first.kill()

    receiver.statuses += [307]
    second = processes.serve(webhook_allow_hosts=f"other.internal, {receiver.host}")
    assert settled(second.client, job) == {
        "status": "delivered",
        "attempts": 2,
        "next_attempt_at": None,
        "last_error": None,
    }
    calls = [receiver.calls.get(timeout=PATIENCE) for _ in range(2)]
    for path, headers, body in calls:
        assert (path, headers["host"]) == ("/hook?a=1", receiver.host)
        assert headers["webhook-id"] == calls[0][1]["webhook-id"]
        signed = f"{headers['webhook-id']}.{headers['webhook-timestamp']}.".encode() + body
        signature = base64.b64encode(hmac.digest(KEY, signed, hashlib.sha256)).decode()
        assert headers["webhook-signature"] == f"v1,{signature}"
        assert json.loads(body) == {
            "type": "job.cancelled",
            "timestamp": job["finished_at"],
            "data": job,
        }

    receiver.statuses += [410]
    gone = settled(second.client, train(second.client, **JOB, webhook=receiver.webhook))
    assert (gone["status"], gone["attempts"], "410" in gone["last_error"]) == ("failed", 1, True)
    assert json.loads(receiver.calls.get_nowait()[2])["type"] == "job.succeeded"
    assert receiver.calls.empty()
    assert SECRET[6:] not in first.log + second.log


def test_the_sender_checks_the_address_again(on_sqlite, receiver):
    first = on_sqlite.serve("--no-worker", webhook_allow_hosts="localhost")
    job = cancel(first.client, submit(first.client, **JOB, webhook=receiver.webhook))
    first.kill()
    client = on_sqlite.serve().client
    assert "private" in eventually(lambda: result(client, job, "webhook")["last_error"])
    assert receiver.calls.empty()


@pytest.mark.parametrize(
    ("change", "code"),
    [
        ({}, "webhook_not_allowed"),
        ({"url": "http://127.1:PORT/"}, "webhook_not_allowed"),
        ({"url": "http://[::ffff:127.0.0.1]:PORT/"}, "webhook_not_allowed"),
        ({"url": "ftp://localhost:PORT/"}, "invalid_webhook"),
        ({"url": "http://me:password@localhost:PORT/"}, "invalid_webhook"),
        ({"url": "http://localhost:PORT/\n"}, "invalid_webhook"),
        ({"url": "hook"}, "invalid_webhook"),
        ({"secret": None}, "invalid_webhook"),
        ({"secret": "whsec_"}, "invalid_webhook"),
        ({"secret": "whsec_é"}, "invalid_webhook"),
    ],
)
def test_a_webhook_that_may_not_be_sent_is_refused_at_submission(client, receiver, change, code):
    webhook = receiver.webhook | change
    webhook["url"] = webhook["url"].replace("PORT", str(receiver.server_port))
    assert SECRET not in refusal(post_job(client, **JOB, webhook=webhook), 422, code)


def test_a_secret_in_the_wrong_place_is_not_echoed(client):
    for webhook in (SECRET, {"url": SECRET * 100}):
        detail = refusal(post_job(client, **JOB, webhook=webhook), 422, "invalid_request")
        assert "`webhook" in detail
        assert SECRET[:12] not in detail


def test_only_addresses_of_the_open_internet_count_as_public():
    """Of the text alone: nothing is looked up or sent."""
    special = "0.0.0.0 10.1.2.3 100.64.0.1 172.16.0.1 192.168.1.1 169.254.7.7 224.0.0.1 240.0.0.1"
    special += " :: ::1 ::10.1.2.3 ::ffff:10.1.2.3 2002:a01:203:: 64:ff9b::a01:203 fd00::1 fec0::1"
    assert [text for text in special.split() if is_public(text)] == []
    assert all(map(is_public, ["11.0.0.1", "::ffff:11.0.0.1", "2a00::1"]))
