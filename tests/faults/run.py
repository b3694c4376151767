"""Jobs under faults, and what must hold afterwards.

The seed fixes the faults, their order and the jobs. Where in a job a fault lands is up to timing.
"""

import random
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import psutil

from tests.faults.caller import Caller
from tests.servers import eventually, is_gone
from tests.stored import count

_ACTIVE = ("queued", "running")
_ORPHANED_BLOBS = """blobs WHERE NOT published OR id NOT IN (
    SELECT blob_id FROM datasets UNION SELECT blob_id FROM models
    UNION SELECT predictions_blob_id FROM jobs WHERE predictions_blob_id IS NOT NULL)"""
_BROKEN_BLOBS = """blobs WHERE size != (
    SELECT coalesce(sum(length(data)), 0) FROM blob_chunks WHERE blob_id = blobs.id)"""


def run_faults(deployment, n_jobs, n_faults, seed, say=lambda _: None):
    """Counts of what happened. It raises if anything was lost, doubled, changed or left behind."""
    with closing(Caller(deployment)) as caller:
        run = _Run(deployment, caller, n_recipes=max(2, n_jobs // 25))
        struck = run.disturb(n_jobs, n_faults, seed, say)
        eventually(lambda: not run.look(), "every job to end")
        jobs = run.check_jobs(n_jobs)
        eventually(lambda: not count(deployment.url, _ORPHANED_BLOBS), "blobs to be swept")
        assert count(deployment.url, _BROKEN_BLOBS) == 0
        assert len(caller.everything("datasets")) == 1
        assert caller.complaints == []
    assert set(deployment.stop()) == {0}
    _check_processes(deployment.ever_started)
    return {
        "faults": struck,
        "jobs": Counter(job["status"] for job in jobs),
        "attempts": Counter(job["attempt"] for job in jobs),
        "answers": caller.statuses,
    }


class _Run:
    def __init__(self, deployment, caller, n_recipes):
        self._deployment, self._caller = deployment, caller
        self._recipes = caller.recipes(n_recipes)
        undisturbed = [caller.submit(recipe, wait=600) for recipe in self._recipes]
        self._expected = [caller.numbers(job) for job in undisturbed]
        self._undisturbed = {job["id"] for job in undisturbed}
        self._accepted = {}  # Each job's recipe.
        self._cancelled = set()
        self._ends = {}  # Each job, as it was when first seen to have ended.

    def disturb(self, n_jobs, n_faults, seed, say):
        plan = random.Random(seed)
        kinds = self._deployment.faults
        faults = (kinds * n_faults)[:n_faults]
        plan.shuffle(faults)
        with ThreadPoolExecutor(4) as clients:
            calls = []
            for number, fault in enumerate(faults):
                # Half of the jobs are there to be hit, and half are sent into the fault.
                orders = [
                    (plan.randrange(len(self._recipes)), plan.random() < 0.05)
                    for _ in range(number, n_jobs, n_faults)
                ]
                for order in orders[::2]:
                    self._order(*order)
                calls += [clients.submit(self._order_late, *order) for order in orders[1::2]]
                if number % 7 == 6:
                    calls.append(clients.submit(self._caller.upload_and_delete, number))
                time.sleep(plan.uniform(0, 0.3))
                say(f"{number + 1}: {fault.__name__}")
                fault(random.Random(plan.random()))
                eventually(lambda: self.look() <= 2 * len(orders), "the queue to shorten")  # noqa: B023
            for call in calls:
                call.result()
        return Counter(fault.__name__ for fault in faults)

    def look(self):
        """How many jobs have not ended. Those that have must stay as they are."""
        time.sleep(0.1)
        jobs = self._caller.everything("jobs")
        for job in jobs:
            if job["id"] in self._ends or job["status"] not in _ACTIVE:
                assert self._ends.setdefault(job["id"], job) == job, "A job ended twice."
        return sum(job["status"] in _ACTIVE for job in jobs)

    def check_jobs(self, n_jobs):
        assert len(self._accepted) == n_jobs
        assert self._ends.keys() == self._accepted.keys() | self._undisturbed
        jobs = [self._ends[job_id] for job_id in self._accepted]
        for job in jobs:
            if job["status"] == "succeeded":
                assert self._caller.numbers(job) == self._expected[self._accepted[job["id"]]], job
            elif job["status"] == "failed":
                assert (job["error"]["code"], job["attempt"] >= 4) == ("worker_lost", True), job
            else:
                assert job["id"] in self._cancelled, job
        succeeded = [job for job in self._ends.values() if job["status"] == "succeeded"]
        models = [(model["job_id"], model["id"]) for model in self._caller.everything("models")]
        assert sorted(models) == sorted((job["id"], job["model_id"]) for job in succeeded)
        return jobs

    def _order(self, recipe, is_cancelled):
        job_id = self._caller.submit(self._recipes[recipe])["id"]
        self._accepted[job_id] = recipe
        if is_cancelled:
            self._cancelled.add(job_id)
            self._caller.call("POST", f"jobs/{job_id}/cancel").raise_for_status()

    def _order_late(self, *order):
        time.sleep(random.uniform(0, 1))
        self._order(*order)


def _check_processes(started):
    """A child works in its parent's folder, which is how an orphan is found."""
    folders = {str(process.folder.resolve()) for process in started}

    def are_all_gone():
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                if process.cwd() in folders and not is_gone(process):
                    return False
        return True

    eventually(are_all_gone, "every child to end")
    for process in started:
        assert "Traceback" not in process.log, process.log
