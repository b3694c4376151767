"""How tasks are cut into batches for a cluster."""

import pytest

from foldwise.errors import InvalidInput
from foldwise.worker.failures import JobFailed
from foldwise.worker.remote.backlog import MAX_CRASHES, Backlog
from foldwise.worker.remote.messages import Done, Lost


def deal(n_tasks, seconds_each):
    backlog, batches = Backlog(n_tasks), []
    while backlog:
        batches.append(batch := backlog.next_batch(n_threads=2))
        backlog.record(batch, Done(b"", seconds_each * len(batch)))
    assert [place for batch in batches for place in batch] == list(range(n_tasks))
    return batches


def test_tiny_folds_travel_together_and_long_ones_alone():
    assert len(deal(20_000, 0.001)) < 60
    assert len(deal(30, 5)) == 30


def test_a_lost_batch_goes_again_unless_it_keeps_crashing():
    backlog = Backlog(5)
    for is_crash in [False] * 10 + [True] * MAX_CRASHES:
        assert backlog.next_batch(2) == range(1)
        backlog.record(range(1), Lost(is_crash))
    with pytest.raises(JobFailed) as failure:
        backlog.record(backlog.next_batch(2), Lost(is_crash=True))
    assert failure.value.error.code == "worker_lost"


def test_the_first_folds_refusal_is_raised_whichever_comes_in_first():
    backlog = Backlog(5)
    first, second = backlog.next_batch(2), backlog.next_batch(2)
    backlog.record(second, InvalidInput("code", "second"))
    assert not backlog
    backlog.record(first, InvalidInput("code", "first"))
    with pytest.raises(InvalidInput, match="first"):
        backlog.raise_first_refusal()
