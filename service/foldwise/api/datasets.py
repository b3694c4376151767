"""The dataset routes."""

from typing import Annotated, Any

from anyio import to_thread
from fastapi import APIRouter, Query, Request, Response

from foldwise.api.bodies import receive_file
from foldwise.api.openapi import UPLOAD_BODY
from foldwise.api.parameters import DatasetId, IdempotencyKey, PageQuery, TheService
from foldwise.api.problems import problems
from foldwise.contract.base import Page
from foldwise.contract.datasets import Dataset, UploadOptions
from foldwise.contract.feature_scores import FeatureScore, FeatureScoreOptions
from foldwise.errors import Conflict, Malformed, NotFound, TooLarge
from foldwise.operations import datasets
from foldwise.operations.feature_scores import feature_scores

router = APIRouter(prefix="/datasets", tags=["datasets"])


@router.post(
    "",
    status_code=201,
    responses=problems(Malformed, NotFound, TooLarge),
    openapi_extra=UPLOAD_BODY,
)
async def upload_dataset(
    options: Annotated[UploadOptions, Query()],
    request: Request,
    response: Response,
    service: TheService,
    key: IdempotencyKey = None,
) -> Dataset:
    """Upload a table, as a multipart `file` or as the body. An ordinary file needs no option."""
    async with receive_file(request, service.settings) as upload:
        options = options.model_copy(update={"name": options.name or upload.name})
        dataset = await to_thread.run_sync(
            datasets.upload,
            service,
            upload.path,
            options,
            key,
            limiter=request.app.state.file_readers,
        )
    response.headers["Location"] = f"/v1/datasets/{dataset.id}"
    return dataset


@router.get("")
def list_datasets(paging: PageQuery, service: TheService) -> Page[Dataset]:
    """List datasets, newest first."""
    return datasets.list_all(service, paging)


@router.get("/{dataset_id}", responses=problems(NotFound))
def get_dataset(dataset_id: DatasetId, service: TheService) -> Dataset:
    """A dataset's columns, their types and profiles, and how its file was read."""
    return datasets.get(service, dataset_id)


@router.get("/{dataset_id}/rows", responses=problems(NotFound))
def get_rows(dataset_id: DatasetId, paging: PageQuery, service: TheService) -> Page[dict[str, Any]]:
    """Rows as they were understood: typed, with null for a missing value."""
    return datasets.rows(service, dataset_id, paging)


@router.get("/{dataset_id}/feature-scores", responses=problems(NotFound))
def get_feature_scores(
    dataset_id: DatasetId, options: Annotated[FeatureScoreOptions, Query()], service: TheService
) -> Page[FeatureScore]:
    """How much each column says about a target on its own, best first."""
    return feature_scores(service, dataset_id, options)


@router.delete("/{dataset_id}", status_code=204, responses=problems(NotFound, Conflict))
def delete_dataset(dataset_id: str, service: TheService) -> None:
    """Delete a dataset that no queued or running job needs. Results and models stay."""
    datasets.remove(service, dataset_id)
