"""Applying stored models in this process."""

import numpy as np
import polars as pl

from foldwise.contract.jobs import read_request
from foldwise.contract.limits import Limits
from foldwise.ml.jobs.driver import plan_job, run_job
from foldwise.ml.jobs.plan import Sources, StoredModel
from foldwise.ml.preparation.table import StoredTable
from foldwise.ml.threads import ONE_THREAD
from tests.ml.engine import out_of_fold, run, stored


def model_of(table, learner="naive_bayes", name="mod_a", **fields):
    return StoredModel(name, run(table, learner, evaluation={"method": "none"}, **fields).model)


def apply(models, table, threads=ONE_THREAD, limits=None, **fields):
    """The plan and the outcome of a predict job for one model, or a comparison for a list."""
    if isinstance(models, list):
        fields |= {"kind": "compare", "models": [one.id for one in models]}
    else:
        fields, models = fields | {"kind": "predict", "model_id": models.id}, [models]
    sources = Sources(table if isinstance(table, StoredTable) else stored(table), models=models)
    plan = plan_job(read_request({"dataset_id": "table", **fields}), sources, limits or Limits())
    steps = []
    outcome = run_job(plan.request, sources, threads, steps.append)
    assert sum(steps) == plan.n_steps
    return plan, outcome


def batch(model, table, **fields):
    return apply(model, table, **fields)[1]


def scored_rows(outcome):
    return np.flatnonzero(out_of_fold(outcome).scored).tolist()


def with_ids(table, first=1000):
    return table.with_columns(id=pl.format("C-{}", pl.int_range(first, first + len(table))))
