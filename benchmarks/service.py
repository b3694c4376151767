"""A service of the benchmark's own, and the calls that it makes."""

import json
import os
import re
import secrets
import shutil
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path
from typing import Any

import httpx
import numpy as np
import polars as pl


@dataclass(frozen=True)
class Service:
    client: httpx.Client
    pid: int

    def call(self, method: str, path: str, **options: Any) -> Any:
        response = self.client.request(method, f"/v1/{path}", **options)
        if response.is_error:
            raise RuntimeError(response.text)
        return response.json() if response.content else None

    def connect(self) -> closing[HTTPConnection]:
        """For timed calls: httpx spends time of its own, which is no part of the service."""
        url = self.client.base_url
        return closing(HTTPConnection(url.host, url.port, blocksize=2**20))

    def post(self, sender: HTTPConnection, path: str, body: Any, headers: dict[str, Any]) -> bytes:
        sender.request("POST", path, body, headers | {"Authorization": self.authorization})
        response = sender.getresponse()
        if response.status >= 300:
            raise RuntimeError(response.read())
        return response.read()

    @property
    def authorization(self) -> str:
        return self.client.headers.get("Authorization", "")

    def upload(self, path: Path) -> dict[str, Any]:
        with self.connect() as sender, path.open("rb") as file:
            size = {"Content-Length": path.stat().st_size}
            return json.loads(self.post(sender, "/v1/datasets", file, size))

    def run_job(self, request: dict[str, Any]) -> dict[str, Any]:
        job = self.call("POST", "jobs", json=request, params={"wait": 3600})
        if job["status"] != "succeeded":
            raise RuntimeError(job["error"] or job["status"])
        return job

    def folds(self, job: dict[str, Any]) -> np.ndarray:
        """Each row's fold, for a peer to use the same."""
        file = self.client.get(f"/v1/jobs/{job['id']}/predictions", params={"format": "parquet"})
        return pl.read_parquet(file.content)["fold"].to_numpy()


def program() -> str | None:
    """The `foldwise` command of this Python."""
    return shutil.which("foldwise", path=Path(sys.executable).parent)


@contextmanager
def running_service(database_url: str | None = None, **settings: str) -> Iterator[Service]:
    """`foldwise serve` on loopback, with a key required and defaults for all but `settings`."""
    with tempfile.TemporaryDirectory() as folder:
        key = secrets.token_urlsafe()
        environment = {name: value for name, value in os.environ.items() if "FOLDWISE" not in name}
        environment["FOLDWISE_DATABASE_URL"] = database_url or f"sqlite:///{folder}/bench.db"
        environment["FOLDWISE_API_KEY"] = key
        environment |= {f"FOLDWISE_{name.upper()}": value for name, value in settings.items()}
        with running_server([program(), "serve", "--port", "0"], environment) as service:
            service.client.headers["Authorization"] = f"Bearer {key}"
            yield service


@contextmanager
def running_server(command: list[Any], environment: dict[str, str]) -> Iterator[Service]:
    """Any server that logs `Serving on URL`."""
    with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True) as process:
        try:
            url = _announced_url(process.stderr)
            notable = (line for line in process.stderr if '"level": "info"' not in line)
            threading.Thread(target=sys.stderr.writelines, args=[notable]).start()
            with httpx.Client(base_url=url, timeout=None, trust_env=False) as client:
                yield Service(client, process.pid)
        finally:
            process.terminate()
            process.wait()


def _announced_url(log: Iterator[str]) -> str:
    lines = []
    for line in log:
        if found := re.search(r"Serving on (\S+)", line):
            return found[1]
        lines.append(line)
    raise RuntimeError("".join(lines))
