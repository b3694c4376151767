"""Every route, with no key, with too weak a role, and with another workspace's key."""

import socket

import pytest

from foldwise.api.app import openapi_document
from tests.calls import answer, get

_RESULTS = """events webhook metrics confusion-matrix roc precision-recall lift calibration
    predictions candidates comparison findings rows clusters components report"""
_V2_MODELS = "/v2/models/{model_id}", "/v2/models/{model_id}/versions/{version}"

BY_ROLE = {
    None: [f"GET {start}/health/{end}" for start in ("", "/v2") for end in ("live", "ready")],
    "predict": [
        "GET /v1/me",
        *(f"GET /v1/models/{{model_id}}{end}" for end in ("", "/schema", "/example")),
        "POST /v1/models/{model_id}/predict",
        "GET /v2",
        *(f"GET {model}{end}" for model in _V2_MODELS for end in ("", "/ready")),
        *(f"POST {model}/infer" for model in _V2_MODELS),
    ],
    "read": [
        "GET /metrics",
        *(f"GET /v1/{things}" for things in ("learners", "datasets", "jobs", "models", "aliases")),
        *(f"GET /v1/datasets/{{dataset_id}}{end}" for end in ("", "/rows", "/feature-scores")),
        "GET /v1/jobs/{job_id}",
        *(f"GET /v1/jobs/{{job_id}}/{end}" for end in _RESULTS.split()),
        *(f"GET /v1/models/{{model_id}}/{end}" for end in ("pickle", "structure")),
        *(f"GET /v1/aliases/{{name}}{end}" for end in ("", "/history")),
    ],
    "write": [
        "POST /v1/datasets",
        "DELETE /v1/datasets/{dataset_id}",
        "POST /v1/jobs",
        "POST /v1/jobs/{job_id}/cancel",
        "DELETE /v1/jobs/{job_id}",
        "DELETE /v1/models/{model_id}",
        "PUT /v1/aliases/{name}",
        "POST /v1/aliases/{name}/rollback",
        "DELETE /v1/aliases/{name}",
    ],
}
ROLE_OF = {route: role for role, routes in BY_ROLE.items() for route in routes}
GUARDED = [route for route, role in ROLE_OF.items() if role]
ABSENT = {"dataset_id": "ds_absent", "job_id": "job_absent", "model_id": "mod_absent"}


def call(client, route, acme, ids=None, name="live"):
    """A request that is right in itself, and names the things in `ids`."""
    method, path = route.split()
    ids = ids or acme.ids
    inputs = [
        {"name": column, "shape": [1], "datatype": "BYTES", "data": [str(cell)]}
        for column, cell in acme.rows[0].items()
    ]
    job = {"dataset_id": ids["dataset_id"], "target": "y", "learner": {"name": "majority"}}
    options = {
        ("GET", "feature-scores"): {"params": {"target": "y"}},
        ("POST", "datasets"): {"params": {"like": ids["dataset_id"]}, "content": "y\na\nb\n"},
        ("POST", "jobs"): {"json": job},
        ("POST", "predict"): {"json": {"rows": acme.rows}},
        ("POST", "infer"): {"json": {"inputs": inputs}},
        ("PUT", "{name}"): {"json": {"model_id": ids["model_id"]}},
    }.get((method, path.rpartition("/")[2]), {})
    return client.request(method, path.format(**ids, name=name, version=1), **options)


def holdings(client):
    return [get(client, f"/v1/{things}") for things in ("datasets", "jobs", "models", "aliases")]


def test_every_route_is_listed_here_with_the_role_that_the_document_gives_it():
    documented = {
        f"{method.upper()} {path}": operation.get("x-role")
        for path, operations in openapi_document()["paths"].items()
        for method, operation in operations.items()
    }
    assert documented == ROLE_OF


def test_no_key_and_a_revoked_key_reach_only_the_public_routes(team, acme):
    revoked = team.new("acme")
    team.revoke(revoked)
    for client in (team.nobody, revoked):
        for route, role in ROLE_OF.items():
            response = call(client, route, acme)
            assert response.status_code == (401 if role else 200), route
            assert response.headers.get("www-authenticate") == (role and "Bearer")


@pytest.mark.parametrize(
    ("role", "too_strong"), [("predict", ["read", "write"]), ("read", ["write"])]
)
def test_a_role_reaches_its_own_routes_and_no_others(team, acme, role, too_strong):
    client, before = team.new("acme", role), holdings(acme.client)
    for route in GUARDED:
        response = call(client, route, acme)
        if ROLE_OF[route] in too_strong:
            assert response.status_code == 403, route
            assert f"`{ROLE_OF[route]}`" in response.text
        elif not response.is_success:
            excuses = "wrong_job_kind", "webhook_not_found", "operator_only"
            assert response.json().get("code") in excuses, (route, response.text)
    assert holdings(acme.client) == before


def test_another_workspaces_things_are_as_if_they_never_were(team, acme):
    rival, before = team.new("rival"), holdings(acme.client)
    for route in GUARDED:
        response = call(rival, route, acme)
        told = response.text.replace("'live'", "'absent'")
        for kind, own in acme.ids.items():
            told = told.replace(own, ABSENT[kind])
        assert told == call(rival, route, acme, ABSENT, "absent").text, route
        if "{" in route or route.startswith("POST"):
            assert response.status_code == 404, route
        elif route != "GET /metrics":
            assert not any(own in response.text for own in acme.ids.values()), route
    assert holdings(rival) == [{"items": [], "next_cursor": None}] * 4
    assert holdings(acme.client) == before


def test_the_metrics_are_for_the_default_workspace_alone(team, acme):
    assert answer(acme.client.get("/metrics"), 403)["code"] == "operator_only"
    assert team.new("default", "read").get("/metrics").status_code == 200


@pytest.mark.parametrize(
    ("role", "path", "status"),
    [(None, "/v1/models/live/predict", 401), ("read", "/v1/datasets", 403)],
)
def test_a_refusal_does_not_ask_for_the_body(team, role, path, status):
    key = team.new("acme", role).headers["authorization"] if role else "Bearer wrong"
    head = (
        f"POST {path} HTTP/1.1\r\nHost: localhost\r\nAuthorization: {key}\r\n"
        "Content-Type: application/json\r\nContent-Length: 1000\r\nExpect: 100-continue\r\n\r\n"
    )
    with socket.create_connection(("127.0.0.1", team.nobody.base_url.port), 60) as line:
        line.sendall(head.encode())
        assert line.recv(12) == b"HTTP/1.1 %d" % status
