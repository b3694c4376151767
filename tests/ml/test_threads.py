import threading

import pytest

from foldwise.ml.threads import Threads


def test_nested_work_ends_in_order_with_more_items_than_threads():
    threads = Threads(2)
    table = threads.map(lambda row: threads.map(lambda column: row * column, range(5)), range(7))
    assert table == [[row * column for column in range(5)] for row in range(7)]


def test_idle_threads_join_the_work_inside_a_single_item():
    threads, both = Threads(2), threading.Barrier(2, timeout=60)
    (places,) = threads.map(lambda _: threads.map(lambda _: both.wait(), range(2)), [0])
    assert sorted(places) == [0, 1]


def test_a_failure_is_raised_only_once_no_work_is_left_running():
    running, started, release = set(), threading.Event(), threading.Event()

    def work(item):
        if item == 0:
            started.wait(60)
            threading.Timer(0.05, release.set).start()
            raise KeyError(item)
        running.add(item)
        started.set()
        release.wait(60)
        running.remove(item)

    with pytest.raises(KeyError):
        Threads(2).map(work, range(4))
    assert running == set()
