"""One workspace's backlog takes neither the workers nor the queue from another."""

import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from foldwise.contract.jobs import read_request
from foldwise.errors import Busy
from foldwise.operations import jobs, keys
from foldwise.operations.backlog import has_place
from foldwise.operations.service import open_service
from foldwise.settings import Settings
from foldwise.store import queue
from foldwise.store.opening import open_beside, open_database
from tests.store.test_queue import add, claim, do

REQUEST = read_request(
    {"dataset_id": "ds_example", "target": "species", "learner": {"name": "majority"}}
)


@pytest.fixture
def database(new_database):
    with open_database(new_database()) as opened:
        for workspace, n_jobs in (("a", 30), ("b", 3), ("c", 2)):
            add(opened, *(f"{workspace}{at}" for at in range(n_jobs)), workspace=workspace)
        yield opened


def test_with_one_slot_workspaces_take_turns_and_each_keeps_its_order(database):
    order = []
    for _ in range(10):
        order.append((lease := claim(database)).job_id)
        do(database, queue.succeed, lease)
        time.sleep(0.002)  # SQLite's clock counts milliseconds.
    assert order == ["a0", "b0", "c0", "a1", "b1", "c1", "a2", "b2", "a3", "a4"]


def test_a_free_slot_goes_to_the_workspace_that_has_the_fewest_running(database):
    _, quick, _ = (claim(database) for _ in range(3))
    do(database, queue.succeed, quick)
    assert claim(database).job_id == "b1"


def test_racing_workers_leave_no_workspace_waiting(database):
    with ThreadPoolExecutor(5) as pool:
        claimed = list(pool.map(lambda _: claim(database), range(35)))
    assert len({lease.job_id for lease in claimed}) == 35


@given(st.integers(1, 40), st.integers(1, 4), st.lists(st.integers(0, 3), max_size=120))
def test_whatever_others_queue_a_writer_has_its_part_and_the_bound_holds(size, n_writers, order):
    writers, queued = set(range(n_writers)), Counter()
    for workspace in (one % n_writers for one in order):
        queued[workspace] += has_place(workspace, queued, writers, size)
    for workspace in writers:
        while has_place(workspace, queued, writers, size):
            queued[workspace] += 1
    assert queued.total() == size
    if size >= n_writers:
        assert min(queued[one] for one in writers) >= max(size // (2 * n_writers), 1)


def test_a_workspace_that_fills_the_queue_leaves_room_for_another(new_database):
    url = new_database()
    with open_beside(url) as database:
        for workspace in "ab":
            keys.create(database, "ci", workspace, "write")
        add(database, *"uvwxy", workspace="a")
    with open_service(Settings(database_url=url, max_queued_jobs=8)) as service:
        for workspace, n_places in (("a", 1), ("b", 2)):
            for _ in range(n_places):
                jobs.submit(service.within(workspace), REQUEST)
            with pytest.raises(Busy, match="FOLDWISE_MAX_QUEUED_JOBS"):
                jobs.submit(service.within(workspace), REQUEST)


def test_racing_submissions_do_not_overfill_the_queue(new_database, monkeypatch):
    def count_slowly(connection, count=queue.count_queued):
        queued = count(connection)
        time.sleep(0.05)
        return queued

    monkeypatch.setattr(queue, "count_queued", count_slowly)
    with open_service(Settings(database_url=new_database(), max_queued_jobs=3)) as service:
        jobs.submit(service.within("a"), REQUEST)
        with ThreadPoolExecutor(6) as pool:
            calls = [pool.submit(jobs.submit, service.within("a"), REQUEST) for _ in range(6)]
    assert Counter(type(call.exception()) for call in calls) == {type(None): 2, Busy: 4}
