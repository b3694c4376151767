"""Jobs that last long enough to be interrupted."""

from tests.calls import submit, upload
from tests.tables import mixed_table

ONE_AT_A_TIME = {"job_slots": 1, "threads": 1}
"""Settings under which `lengthy` lasts seconds on any number of cores."""


def _forests(client, repeats, **fields):
    dataset = upload(client, mixed_table(2_000))
    evaluation = {"folds": 10, "repeats": repeats}
    return submit(client, dataset, learner="random_forest", evaluation=evaluation, **fields)


def lengthy(client):
    return _forests(client, 3)


def endless(client, **fields):
    return _forests(client, 1_000, **fields)
