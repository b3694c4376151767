"""Loading a server on loopback with `wrk`."""

import json
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import psutil

from benchmarks.service import Service

_SCRIPT = """
wrk.method = "POST"
wrk.body = io.open("body.json", "rb"):read("*a")
function done(summary, latency)
  local errors = summary.errors
  local failed = errors.connect + errors.read + errors.write + errors.status + errors.timeout
  print(string.format("[%d, %d, %d, %d]",
    summary.requests, summary.duration, latency:percentile(99), failed))
end
"""


@dataclass(frozen=True)
class Load:
    per_second: float
    p99_seconds: float
    cpu_seconds: float  # The server's, for each request.


def apply_load(server: Service, path: str, body: bytes, seconds: int) -> Load:
    """One `wrk -t1 -c8`, after one call that warms the server and checks its answer."""
    headers = {"Content-Type": "application/json"}
    server.client.post(path, content=body, headers=headers).raise_for_status()
    if server.authorization:
        headers["Authorization"] = server.authorization
    command = ["wrk", "-t1", "-c8", f"-d{seconds}s", "--timeout", "60s", "-s", "post.lua"]
    command += [part for header in headers.items() for part in ("-H", ": ".join(header))]
    process = psutil.Process(server.pid)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "body.json").write_bytes(body)
        Path(folder, "post.lua").write_text(_SCRIPT)
        before = sum(process.cpu_times()[:2])
        report = subprocess.check_output(
            [*command, str(server.client.base_url.join(path))], cwd=folder, text=True
        )
        spent = sum(process.cpu_times()[:2]) - before
    n_requests, microseconds, p99, n_failed = json.loads(report.splitlines()[-1])
    if n_failed or not n_requests:
        raise RuntimeError(report)
    return Load(n_requests / microseconds * 1e6, p99 / 1e6, spent / n_requests)
