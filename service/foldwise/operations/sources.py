"""Fetching the stored things that a job's request names."""

import json

from sqlalchemy import select

from foldwise.contract.applying import CompareModelsJob, PredictJob
from foldwise.contract.evaluation import ByTestSet
from foldwise.contract.jobs import JobRequest
from foldwise.ml.jobs.plan import Sources, StoredModel
from foldwise.operations.datasets import open_dataset
from foldwise.operations.models import pickled
from foldwise.operations.service import Service
from foldwise.store.tables import jobs, models


def open_sources(service: Service, request: JobRequest) -> Sources:
    test_id, names = test_set_id(request), _model_names(request)
    by_name = {name: _stored_model(service, name) for name in dict.fromkeys(names)}
    return Sources(
        table=open_dataset(service, request.dataset_id).table,
        test_set=None if test_id is None else open_dataset(service, test_id).table,
        models=[by_name[name] for name in names],
    )


def test_set_id(request: JobRequest) -> str | None:
    method = getattr(request, "evaluation", None)
    return method.dataset_id if isinstance(method, ByTestSet) else None


def _model_names(request: JobRequest) -> list[str]:
    if isinstance(request, PredictJob):
        return [request.model_id]
    return request.models if isinstance(request, CompareModelsJob) else []


def _stored_model(service: Service, name: str) -> StoredModel:
    """Past the cache, so that a job pushes out no model that is being served."""
    model_id, pickle = pickled(service, name)
    its_job = select(jobs.c.request).join(models, models.c.job_id == jobs.c.id)
    with service.database.read() as connection:
        request = connection.scalar(its_job.where(models.c.id == model_id))
    return StoredModel(model_id, pickle, request and json.loads(request).get("metric"))
