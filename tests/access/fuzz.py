"""Schemathesis, against a service that has one job of each kind.

`python -m tests.access.fuzz sqlite [OPTIONS]` makes a long run on a service of its own, with any
options of `schemathesis run`. Schemathesis loads this file for its hook.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import zlib
from contextlib import ExitStack
from pathlib import Path

import schemathesis

from tests.calls import answer, get
from tests.postgres import find_binaries, running_cluster
from tests.servers import PATIENCE, Processes

# A request can fit its schema and still be refused, such as for a column that the table lacks.
EXCLUDED_CHECKS = "positive_data_acceptance"
LONGEST_WAIT = 0.2
REAL = {"dataset_id": "ds_example", "target": "species", "model_id": "mod_example"}


@schemathesis.hook
def before_call(_context, case, _kwargs):
    if isinstance(case.body, dict):
        case.body.pop("webhook", None)
    wait = (case.query or {}).get("wait")
    if isinstance(wait, str | int | float) and _is_long(wait):
        case.query["wait"] = LONGEST_WAIT
    is_valid = case.meta and case.meta.generation.mode.is_positive
    is_chosen = zlib.crc32(ascii((case.path_parameters, case.query, case.body)).encode()) % 4
    if is_valid and is_chosen and case.method != "DELETE":
        _name_real_things(case)


def _is_long(wait):
    try:
        return LONGEST_WAIT < float(wait) <= 86_400
    except ValueError, OverflowError:
        return False


def _name_real_things(case):
    """With ids that are made up, nearly every answer would be a 404."""
    for parameter in case.operation.path_parameters:
        case.path_parameters[parameter.name] = next(iter(parameter.definition["examples"]))
    for part in (case.query, case.body):
        if isinstance(part, dict):
            part.update({name: REAL[name] for name in part.keys() & REAL.keys()})


def without_webhooks(document):
    """The service would look up and call whatever one names.

    The hook drops the field too, but some of Schemathesis's requests do not pass through hooks.
    """
    schemas = document["components"]["schemas"]
    for schema in schemas.values():
        if "webhook" in schema.get("properties", {}):
            schema["properties"]["webhook"] = {"type": "null"}
    del schemas["Webhook"]
    assert "schemas/Webhook" not in json.dumps(document)
    return document


def run_schemathesis(client, folder, *options, **how):
    """`how` is as for `subprocess.run`."""
    document = Path(folder, "openapi.json")
    document.write_text(json.dumps(without_webhooks(get(client, "/openapi.json"))))
    command = [sys.executable, "-c", "from schemathesis.cli import schemathesis as run; run()"]
    command += ["run", document, "--url", str(client.base_url), "--no-color"]
    command += ["--header", f"Authorization: {client.headers['authorization']}"]
    command += ["--checks", "all", "--exclude-checks", EXCLUDED_CHECKS]
    command += ["--generation-database", "none", "--suppress-health-check", "all"]
    command += ["--request-timeout", str(PATIENCE), *options]
    paths = [str(Path(__file__).parents[2]), *filter(None, [os.environ.get("PYTHONPATH")])]
    variables = {
        "SCHEMATHESIS_HOOKS": "tests.access.fuzz",
        "PYTHONPATH": os.pathsep.join(paths),
        "NO_PROXY": "*",
        "PYTHONDONTWRITEBYTECODE": "",
    }
    return subprocess.run(command, cwd=folder, env=os.environ | variables, text=True, **how)


def run_example_jobs(client):
    body = get(client, "/openapi.json")["paths"]["/v1/jobs"]["post"]["requestBody"]
    examples = [one["value"] for one in body["content"]["application/json"]["examples"].values()]
    for request in {one.get("kind"): one for one in examples}.values():
        answer(client.post("/v1/jobs", json=request, params={"wait": PATIENCE}))
    answer(client.put("/v1/aliases/flowers", json={"model_id": "mod_example"}))


def serve_examples(processes):
    server = processes.serve(
        api_key="fuzz", job_slots=1, max_queued_jobs=20, max_job_seconds=PATIENCE
    )
    server.client.headers["authorization"] = "Bearer fuzz"
    run_example_jobs(server.client)
    return server


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.access.fuzz", allow_abbrev=False)
    parser.add_argument("database", choices=["sqlite", "postgresql"])
    own, options = parser.parse_known_args()
    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory())
        url = f"sqlite:///{folder}/foldwise.db"
        if own.database == "postgresql":
            binaries = find_binaries() or sys.exit("PostgreSQL's binaries are not installed.")
            url = stack.enter_context(running_cluster(binaries)).new_database()
        server = serve_examples(stack.enter_context(Processes(folder, url)))
        status = run_schemathesis(server.client, folder, *options).returncode
        faults = [line for line in server.log.splitlines() if "Traceback" in line]
    sys.exit("\n".join(faults) or status)


if __name__ == "__main__":
    main()
