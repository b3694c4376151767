"""A short run of Schemathesis. `python -m tests.access.fuzz` makes a long one."""

import subprocess

from tests.access.fuzz import run_schemathesis, serve_examples
from tests.stored import count


def test_schemathesis_finds_no_5xx_and_no_departure_from_the_document(on_sqlite, tmp_path):
    server = serve_examples(on_sqlite)
    options = "--phases", "examples,fuzzing", "--max-examples", "3", "--seed", "0", "--no-shrink"
    run = run_schemathesis(server.client, tmp_path, *options, stdout=subprocess.PIPE)
    assert run.returncode == 0, run.stdout
    assert 'route": "/v1/jobs/{job_id}/cancel' in server.log
    assert "Traceback" not in server.log
    assert count(on_sqlite.database_url, "deliveries") == 0
