"""Many clients upload, train, predict and delete at once. Fails on any 5xx or lost answer."""

import argparse
import asyncio
import sys
import time
from collections import Counter, defaultdict
from typing import Any

import httpx
import numpy as np
import polars as pl
import psutil

from benchmarks.service import Service, running_service

LEARNERS = ("decision_tree", "naive_bayes", "random_forest", "knn")
PREDICT_CALLS = 20
N_SAMPLES = 10

Answers = defaultdict[str, list[tuple[int | str, float]]]
"""For each step, every call's status, or what went wrong instead, and its seconds."""


class Client:
    """One user, on one connection, with a table of their own."""

    def __init__(self, http: httpx.AsyncClient, seed: int, answers: Answers) -> None:
        self._http, self._answers = http, answers
        self._random = random = np.random.default_rng(seed)
        values = random.normal(size=(int(random.choice([200, 1_000, 5_000])), 10)).round(3)
        table = pl.DataFrame(values)
        labels = values[:, 0] + random.normal(size=len(values)) > 0
        self._file = table.with_columns(y=labels).write_csv().encode()
        self._rows = table.head(100).to_dicts()

    async def keep_busy(self, deadline: float) -> None:
        while time.monotonic() < deadline:
            try:
                await self.go_round(str(self._random.choice(LEARNERS)))
            except httpx.HTTPError:  # It has been counted.
                await asyncio.sleep(1)

    async def go_round(self, learner: str) -> None:
        dataset = await self._call("upload", "POST", "datasets", content=self._file)
        request = {"dataset_id": dataset["id"], "target": "y", "learner": {"name": learner}}
        job = await self._call("submit", "POST", "jobs", json=request)
        path = f"jobs/{job['id']}"
        while job["status"] in ("queued", "running"):
            job = await self._call("wait", "GET", path, params={"wait": 60})
        if job["status"] == "succeeded":
            await self._call("results", "GET", f"{path}/roc")
            await self._call("list", "GET", "jobs", params={"limit": 20})
            model = f"models/{job['model_id']}"
            for n_rows in [1] * (PREDICT_CALLS - 1) + [100]:
                body = {"rows": self._rows[:n_rows]}
                await self._call("predict", "POST", f"{model}/predict", json=body)
            await self._call("delete", "DELETE", model)
        else:
            self._answers["wait"].append((job["error"]["code"], 0))
        await self._call("delete", "DELETE", path)
        await self._call("delete", "DELETE", f"datasets/{dataset['id']}")

    async def _call(self, step: str, method: str, path: str, **options: Any) -> Any:
        started = time.monotonic()
        try:
            response = await self._http.request(method, f"/v1/{path}", **options)
        except httpx.TransportError as error:
            self._answers[step].append((type(error).__name__, time.monotonic() - started))
            raise
        self._answers[step].append((response.status_code, time.monotonic() - started))
        return response.raise_for_status().json() if response.content else None


async def apply(service: Service, n_clients: int, seconds: float) -> Answers:
    """Clients finish the round that they are in when the time is up."""
    answers: Answers = defaultdict(list)
    options = {"base_url": service.client.base_url, "headers": service.client.headers}
    lines = [
        httpx.AsyncClient(**options, timeout=300, trust_env=False, verify=False)
        for _ in range(n_clients)
    ]
    clients = [Client(line, seed, answers) for seed, line in enumerate(lines)]
    for learner in LEARNERS:  # Compiling is no part of it.
        await clients[0].go_round(learner)
    answers.clear()
    deadline = time.monotonic() + seconds
    sampling = _print_memory(psutil.Process(service.pid), seconds, answers)
    await asyncio.gather(sampling, *(client.keep_busy(deadline) for client in clients))
    await asyncio.gather(*(line.aclose() for line in lines))
    return answers


async def _print_memory(server: psutil.Process, seconds: float, answers: Answers) -> None:
    print("| Seconds | Requests so far | Service, MB | Its children, MB | Threads |")
    print("|---:|---:|---:|---:|---:|")
    for sample in range(1, N_SAMPLES + 1):
        await asyncio.sleep(seconds / N_SAMPLES)
        own, *others = (one.memory_info().rss / 2**20 for one in [server, *server.children()])
        n_calls = sum(map(len, answers.values()))
        cells = sample * seconds / N_SAMPLES, n_calls, own, sum(others), server.num_threads()
        print("|", " | ".join(f"{cell:,.0f}" for cell in cells), "|", flush=True)


def _print_answers(answers: Answers) -> None:
    print("\n| Step | Statuses | Median, ms | p99, ms | Slowest, ms |\n|---|---|---:|---:|---:|")
    for step, calls in answers.items():
        statuses = Counter(status for status, _ in calls)
        cells = [step, ", ".join(f"{count:,} of {status}" for status, count in statuses.items())]
        times = 1000 * np.quantile([seconds for _, seconds in calls], [0.5, 0.99, 1])
        print("|", " | ".join([*cells, *(f"{ms:,.0f}" for ms in times)]), "|")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.load", description=__doc__)
    parser.add_argument("--clients", type=int, default=64)
    parser.add_argument("--seconds", type=float, default=300)
    parser.add_argument("--database", help="a URL; default: SQLite in a temporary folder")
    options = parser.parse_args()
    with running_service(options.database) as service:
        answers = asyncio.run(apply(service, options.clients, options.seconds))
    _print_answers(answers)
    statuses = [status for calls in answers.values() for status, _ in calls]
    if n_failed := sum(status not in range(200, 300) for status in statuses):
        sys.exit(f"{n_failed:,} of {len(statuses):,} calls failed.")


if __name__ == "__main__":
    main()
