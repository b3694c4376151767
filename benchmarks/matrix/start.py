"""How long a new service takes to answer, and each learner's first job with nothing compiled."""

import os
import re
import tempfile
import time
from functools import partial
from unittest.mock import patch

from benchmarks.measure import Run, duration, heading, row, timed
from benchmarks.service import running_service

TABLE = "credit-g"


def run(run: Run, deadline: float) -> list[str]:
    """Gives the steps that were not begun by `deadline`, on the monotonic clock."""
    data = run.data[TABLE]
    names = [item["name"] for item in run.service.call("GET", "learners")["items"]]
    names = [name for name in names if re.search(run.only, f"Start: first job of `{name}`")]
    if not names and not re.search(run.only, "Start: service"):
        return []
    title = f"Start: with nothing compiled, each job on `{TABLE}` compiles what those above did not"
    heading(title, "Step", "First time", "Second time")
    with tempfile.TemporaryDirectory() as cache, patch.dict(os.environ, NUMBA_CACHE_DIR=cache):
        started = time.perf_counter()
        with running_service() as service:
            service.client.get("/health/ready").raise_for_status()
            row(
                "`foldwise serve` until ready, on a new database",
                duration(time.perf_counter() - started),
                "",
            )
            uploads = [timed(partial(service.upload, data.path)) for _ in range(2)]
            row("Upload", *(duration(seconds) for seconds, _ in uploads))
            request = {"dataset_id": uploads[0][1]["id"], "target": data.target}
            while names and time.monotonic() < deadline:
                name = names.pop(0)
                job = partial(service.run_job, request | {"learner": {"name": name}})
                try:
                    row(f"`{name}`", *(duration(timed(job)[0]) for _ in range(2)))
                except RuntimeError as error:
                    row(f"`{name}`", f"failed: {error}", "")
    return [f"Start: first job of `{name}`" for name in names]
