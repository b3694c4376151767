"""The Compose file's commands and health checks, run without Docker on a local PostgreSQL."""

import os
import re
import subprocess
import sys
import tomllib
from contextlib import ExitStack
from pathlib import Path

import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from benchmarks.dask_cluster import DaskProcess
from foldwise.settings import Settings
from tests.calls import get, refusal, train
from tests.postgres import free_port

ROOT = Path(__file__).parents[1]
COMPOSE = yaml.safe_load((ROOT / "docker-compose.yml").read_text())
SERVICES = COMPOSE["services"]
REQUIRED = r"\$\{(\w+):\?.*\}"
OPTIONAL = r"\$\{\w+:-\}"
DASK = {name: one for name, one in SERVICES.items() if one.get("profiles") == ["dask"]}


def test_compose_has_no_built_in_secret_and_publishes_only_the_api_on_loopback():
    secrets = [
        value
        for service in SERVICES.values()
        for name, value in service.get("environment", {}).items()
        if re.search("PASSWORD|KEY", name)
    ]
    assert len(secrets) == 4
    assert all(re.fullmatch(REQUIRED, value) for value in secrets)
    published = {name: service["ports"] for name, service in SERVICES.items() if "ports" in service}
    assert published == {"api": ["${FOLDWISE_PUBLISH:-127.0.0.1:8000}:8000"]}


def test_composes_commands_run_a_job_and_its_health_checks_tell(postgres, on_postgresql):
    url = on_postgresql.database_url.replace(f":{postgres.password}", "")
    secrets = {"POSTGRES_PASSWORD": postgres.password, "FOLDWISE_API_KEY": "a-key"}
    port = free_port()

    def localise(text):
        """Only the addresses change."""
        text = text.replace("0.0.0.0", "127.0.0.1").replace("8000", str(port))
        text = text.replace("postgresql://foldwise@database/foldwise", url)
        text = re.sub(OPTIONAL, "", text)
        return re.sub(REQUIRED, lambda match: secrets[match[1]], text)

    def variables(name):
        return {key: localise(value) for key, value in SERVICES[name]["environment"].items()}

    def start(name):
        program, *arguments = [localise(word) for word in SERVICES[name]["command"]]
        assert program == "foldwise"
        return on_postgresql.start(*arguments, environment=variables(name))

    def is_healthy(name, **changes):
        _, program, *words = [localise(word) for word in SERVICES[name]["healthcheck"]["test"]]
        path = sys.executable if program == "python" else postgres.binaries / program
        environment = {**os.environ, "PGPORT": str(postgres.port), **variables(name), **changes}
        return subprocess.run([path, *words], env=environment, capture_output=True).returncode == 0

    assert not is_healthy("api")
    assert not is_healthy("database", PGPORT=str(port))
    assert not is_healthy("worker", PGPASSWORD="wrong")
    api, *workers = map(start, ["api", "worker", "worker"])
    client = api.connect().client
    refusal(client.get("/v1/jobs"), 401)
    client.headers["authorization"] = "Bearer a-key"
    job = train(client, "ds_example", "species", "majority")
    assert get(client, "/v1/jobs")["items"] == [job]
    assert all(worker.await_log("Working") for worker in workers)
    assert all(map(is_healthy, SERVICES.keys() - DASK.keys()))


def test_only_the_worker_can_reach_dask_and_dask_has_no_secret():
    assert COMPOSE["networks"]["dask"]["internal"]
    joined = {name for name, service in SERVICES.items() if "dask" in service.get("networks", ())}
    assert joined == {"worker", "dask-scheduler", "dask-worker"}
    assert [(one["networks"], one.get("environment")) for one in DASK.values()] == [
        (["dask"], None)
    ] * 2
    assert '".[dask]"' in (ROOT / "Dockerfile").read_text()


def test_the_dask_profiles_commands_form_a_cluster_and_its_health_checks_tell(tmp_path):
    port, health_ports = free_port(), {name: free_port() for name in DASK}

    def localise(name, words):
        changes = {"dask-scheduler": "127.0.0.1", "8786": port, "8787": health_ports[name]}
        return [re.sub("|".join(changes), lambda old: str(changes[old[0]]), one) for one in words]

    def is_healthy(name):
        words = localise(name, DASK[name]["healthcheck"]["test"])[2:]
        return subprocess.run([sys.executable, *words], capture_output=True).returncode == 0

    assert not is_healthy("dask-worker")
    with ExitStack() as stack:
        for name, service in DASK.items():
            program, *arguments = localise(name, service["command"])
            assert program == "dask"
            started = DaskProcess(tmp_path / name, [*arguments, "--host", "127.0.0.1"], {})
            stack.callback(started.kill)
        started.await_log("Registered to")
        assert all(map(is_healthy, DASK))


def test_every_dependency_has_a_pin_that_it_allows():
    lines = (ROOT / "requirements.txt").read_text().splitlines()
    pins = [Requirement(line) for line in lines if not line.startswith("#")]
    assert not any(pin.url for pin in pins)
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    extras = [line for lines in project["optional-dependencies"].values() for line in lines]
    for needed in map(Requirement, project["dependencies"] + extras):
        name = canonicalize_name(needed.name)
        versions = [one.version for pin in pins if pin.name == name for one in pin.specifier]
        assert versions, f"{name} has no pin. Run `make pins`."
        assert all(version in needed.specifier for version in versions), "Run `make pins`."


def test_the_manual_names_every_setting_and_no_other():
    manual = (ROOT / "docs" / "operations.md").read_text(encoding="utf-8")
    named = set(re.findall(r"FOLDWISE_([A-Z_]+)", manual)) - {"PUBLISH"}
    assert named == {name.upper() for name in Settings.model_fields}
