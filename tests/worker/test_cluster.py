"""Folds on a real Dask scheduler and two workers, one of which has a nanny and two threads."""

import json
import os
import re
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from operator import attrgetter
from types import SimpleNamespace

import psutil
import pytest
from distributed import Client

from benchmarks.dask_cluster import DaskCluster
from foldwise.ml.jobs.driver import run_job
from foldwise.ml.learners import LEARNERS
from foldwise.ml.threads import ONE_THREAD
from foldwise.worker.child import NICENESS, Task
from foldwise.worker.failures import JobFailed
from foldwise.worker.progress import Progress
from foldwise.worker.remote.crew import DaskCrew
from foldwise.worker.remote.link import CONNECT_SECONDS
from tests.calls import cancel, current, ended, submit, train, under_way, upload
from tests.ml.engine import planned
from tests.servers import Processes, eventually, is_gone
from tests.tables import mixed_table
from tests.worker.loads import endless, lengthy

TREE = {"name": "decision_tree"}
GRID = {"name": "decision_tree", "grid": {"max_depth": [1, 3]}}
JOBS = {
    "tuned": {"learner": GRID, "calibration": "sigmoid", "threshold": "tune"},
    "bootstrap": {"learner": TREE, "evaluation": {"method": "bootstrap"}},
    "leave_one_out": {"learner": TREE, "evaluation": {"method": "leave_one_out"}},
    "with_a_note": {"learner": {"name": "knn", "params": {"k": 110}}},
    "sweep": {"kind": "sweep", "learner": GRID},
    "fractions": {"kind": "sweep", "learner": TREE, "train_fractions": [0.3, 0.8]},
    "every_learner": {
        "kind": "compare",
        "learners": [{"name": name} for name in LEARNERS],
        "evaluation": {"folds": 2},
    },
}


@pytest.fixture(scope="module")
def dask(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dask")
    with DaskCluster(folder) as cluster, Processes(folder, f"sqlite:///{folder}/db") as processes:
        cluster.start_scheduler()
        workers = [cluster.start_worker("--nthreads", "2"), start_plain_worker(cluster)]
        client = processes.serve(dask_scheduler=cluster.address).client
        yield SimpleNamespace(cluster=cluster, workers=workers, client=client)


def start_plain_worker(cluster, **environment):
    return cluster.start_worker("--nthreads", "1", "--no-nanny", **environment)


def children(worker):
    """Those of Foldwise, which run at a lower priority."""
    found = []
    for process in worker.process.children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            found += [process] if process.nice() >= worker.process.nice() + NICENESS else []
    return found


def at_work(dask):
    """The children that are computing. A spare that is still importing counts too."""

    def seconds():
        used = {}
        for child in (child for worker in dask.workers for child in children(worker)):
            with suppress(psutil.NoSuchProcess):
                used[child] = child.cpu_times().user
        return used

    before = seconds()
    time.sleep(0.3)
    return [child for child, used in seconds().items() if used > before.get(child, 0)]


def n_tables_taken(dask):
    return [worker.log.count("Took a job's tables") for worker in dask.workers]


def on_cluster(address, request, sources, updates=None):
    progress = Progress((updates if updates is not None else []).append, "training")
    with closing(DaskCrew(address, Task(request, sources), progress)) as crew:
        return run_job(request, sources, ONE_THREAD, progress.advance, crew)


def timeless(outcome):
    """All that it holds, but for how long things took."""

    def strip(fields):
        return {name: value for name, value in fields.items() if not name.endswith("_seconds")}

    return (
        (outcome.summary, outcome.model, outcome.predictions, list(outcome.findings)),
        {name: json.loads(text, object_hook=strip) for name, text in outcome.documents.items()},
        [strip(candidate.model_dump()) for candidate in outcome.candidates],
        {index: timeless(part) for index, (_, part) in outcome.parts.items()},
    )


def await_stage(client, job, stage):
    eventually(lambda: current(client, job)["progress"]["stage"] == stage, stage)


@pytest.mark.parametrize("fields", JOBS.values(), ids=JOBS)
def test_a_job_gives_the_same_numbers_and_model_bytes_as_a_local_run(dask, fields):
    request, sources = planned(mixed_table(), **fields)
    local = run_job(request, sources, ONE_THREAD, lambda _steps: None)
    assert not any(candidate.error for candidate in local.candidates)
    assert timeless(on_cluster(dask.cluster.address, request, sources)) == timeless(local)


def test_a_child_has_as_many_threads_as_its_dask_worker(dask):
    task, counts = Task(*planned(mixed_table(), TREE)), []
    with closing(DaskCrew(dask.cluster.address, task, Progress(id, "training"))) as crew:
        crew(None, [attrgetter("threads.count")] * 300, counts.append)
    assert (len(counts), set(counts)) == (300, {1, 2})


def test_a_table_travels_once_to_each_worker(dask):
    before = n_tables_taken(dask)
    dataset = upload(dask.client, mixed_table(500))
    job = train(dask.client, dataset, learner="random_forest", evaluation={"repeats": 3})
    assert job["progress"]["done"] == 31
    assert n_tables_taken(dask) == [count + 1 for count in before]


def test_cancelling_kills_an_svm_in_the_middle_of_its_fits(dask):
    learner = {"name": "svm", "params": {"kernel": "rbf", "C": 1e6}}
    before = n_tables_taken(dask)
    job = submit(dask.client, upload(dask.client, mixed_table(30_000)), learner=learner)
    eventually(lambda: n_tables_taken(dask) == [count + 1 for count in before])
    await_stage(dask.client, job, "training")
    busy = eventually(lambda: at_work(dask))
    assert cancel(dask.client, job)["progress"]["done"] == 0
    eventually(lambda: any(map(is_gone, busy)), "a child to be killed")
    eventually(lambda: not at_work(dask), "the cluster to be idle")


def test_a_limit_fails_its_job_and_not_the_one_beside_it(dask):
    other = under_way(dask.client, endless(dask.client))
    job = ended(dask.client, endless(dask.client, time_limit_seconds=0.5))
    assert (job["status"], job["attempt"], job["error"]["code"]) == ("failed", 1, "time_limit")
    done = current(dask.client, other)["progress"]["done"]
    eventually(lambda: under_way(dask.client, other)["progress"]["done"] > done)
    assert cancel(dask.client, other)["attempt"] == 1


def test_the_memory_limit_holds_on_the_dask_workers_and_fails_a_whole_comparison(dask):
    fields = {"kind": "compare", "learners": [TREE, TREE], "memory_limit_mb": 1}
    with pytest.raises(JobFailed) as failure:
        on_cluster(dask.cluster.address, *planned(mixed_table(), **fields))
    assert failure.value.error.code == "memory_limit"
    assert "on the Dask worker at tcp://127.0.0.1" in failure.value.error.detail


def test_a_killed_service_leaves_nothing_running(dask, on_sqlite):
    server = on_sqlite.serve(dask_scheduler=dask.cluster.address)
    under_way(server.client, endless(server.client))
    server.kill()
    eventually(lambda: not at_work(dask), "the cluster to be idle")
    with Client(dask.cluster.address, set_as_default=False) as client:
        eventually(lambda: not any(client.has_what().values()), "the tables to be dropped")
        assert not any(client.processing().values())


def test_a_job_outlives_a_dask_worker_and_its_child(dask):
    request, sources = planned(mixed_table(1_000), "random_forest", evaluation={"repeats": 3})
    updates = []
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(on_cluster, dask.cluster.address, request, sources, updates)
        eventually(lambda: updates and updates[-1].done)
        orphans = children(dask.workers[1])
        dask.workers.pop().process.kill()
        for child in children(dask.workers[0]):
            child.kill()
        assert not running.done()
        local = run_job(request, sources, ONE_THREAD, lambda _steps: None)
        assert timeless(running.result()) == timeless(local)
    eventually(lambda: all(map(is_gone, orphans)), "the lost worker's children to exit")
    dask.workers.append(start_plain_worker(dask.cluster))


def test_a_job_waits_for_its_cluster_off_the_clock_and_outlives_the_scheduler(on_sqlite, tmp_path):
    with DaskCluster(tmp_path) as cluster:
        server = on_sqlite.serve(dask_scheduler=cluster.address)
        client = server.client
        job = lengthy(client)
        await_stage(client, job, "waiting_for_cluster")
        hurried = submit(
            client, "ds_example", "species", "majority", time_limit_seconds=CONNECT_SECONDS
        )
        server.await_log(f"{hurried['id']} is waiting for the cluster: cannot reach the Dask")
        scheduler = cluster.start_scheduler()
        server.await_log(f"{job['id']} is waiting for the cluster: .* has no workers")
        assert cancel(client, hurried)["status"] == "cancelled"
        worker = start_plain_worker(cluster)
        under_way(client, job)
        orphans = children(worker)
        scheduler.kill()
        await_stage(client, job, "waiting_for_cluster")
        eventually(lambda: all(map(is_gone, orphans)), "the stranded worker's children to exit")
        cluster.start_scheduler()
        start_plain_worker(cluster)
        job = ended(client, job)
    assert (job["status"], job["attempt"]) == ("succeeded", 1)


def test_a_worker_with_another_version_is_refused_by_name(tmp_path):
    (other := tmp_path / "scipy-0.1.dist-info").mkdir()
    (other / "METADATA").write_text("Name: scipy\nVersion: 0.1\n")
    path = os.pathsep.join([str(tmp_path), *sys.path])
    with DaskCluster(tmp_path) as cluster:
        cluster.start_scheduler()
        start_plain_worker(cluster, PYTHONPATH=path)
        with pytest.raises(JobFailed) as failure:
            on_cluster(cluster.address, *planned(mixed_table(), TREE))
    assert failure.value.error.code == "version_mismatch"
    assert re.search(r"tcp://127\S+ has scipy 0\.1, not \d", failure.value.error.detail)
