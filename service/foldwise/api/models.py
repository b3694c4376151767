"""The model routes."""

import re
from pathlib import Path
from typing import Annotated

from anyio import to_thread
from fastapi import APIRouter, Query, Request, Response

from foldwise.api.bodies import check_size, media_type, parse_json, receive_file, receive_json
from foldwise.api.downloads import download, downloads, inline
from foldwise.api.openapi import PREDICT_BODY
from foldwise.api.parameters import ModelId, PageQuery, TheService
from foldwise.api.problems import problems
from foldwise.contract.base import Page
from foldwise.contract.models import ModelInfo, Predictions, PredictOptions, PredictRequest
from foldwise.contract.structure import Structure, StructureOptions
from foldwise.contract.validation import validated
from foldwise.errors import Conflict, Malformed, NotFound, TooLarge
from foldwise.operations import models, predict
from foldwise.operations.service import Service

router = APIRouter(prefix="/models", tags=["models"])

_REQUEST_START = re.compile(
    rb'\s*\{\s*("(rows|columns)"\s*:\s*[\[{]|"threshold"[^}]*"(rows|columns)")'
)


@router.get("")
def list_models(paging: PageQuery, service: TheService) -> Page[ModelInfo]:
    """List models, newest first."""
    return models.list_all(service, paging)


@router.get("/{model_id}", responses=problems(NotFound))
def get_model(model_id: ModelId, service: TheService) -> ModelInfo:
    """A model's inputs, classes and params, and where it came from."""
    return models.get(service, model_id)


@router.post(
    "/{model_id}/predict",
    responses=problems(Malformed, NotFound, TooLarge),
    openapi_extra=PREDICT_BODY,
)
async def predict_rows(
    model_id: ModelId,
    options: Annotated[PredictOptions, Query()],
    request: Request,
    service: TheService,
) -> Predictions:
    """Predict JSON rows or columns, or a file in any format that an upload can have."""
    if media_type(request) == "application/json":
        text = await receive_json(request, service.settings)
        return await to_thread.run_sync(_from_json, service, model_id, text, options)
    async with receive_file(request, service.settings) as upload:
        return await to_thread.run_sync(
            _from_file,
            service,
            model_id,
            upload.path,
            options,
            limiter=request.app.state.file_readers,
        )


@router.get(
    "/{model_id}/pickle", response_class=Response, responses=downloads("pkl") | problems(NotFound)
)
def get_pickle(model_id: ModelId, service: TheService) -> Response:
    """The model for `pickle.load`, in any Python that has Foldwise installed."""
    model_id, data = models.pickled(service, model_id)
    return download(data, model_id, "pkl")


@router.get(
    "/{model_id}/structure",
    response_model=Structure,
    responses=downloads("text", "dot") | problems(NotFound),
)
def get_structure(
    model_id: ModelId, options: Annotated[StructureOptions, Query()], service: TheService
) -> Response:
    """What a model learned: its tree, rules or tables, in your own column names and units."""
    return inline(models.structure(service, model_id, options), options.format)


@router.delete("/{model_id}", status_code=204, responses=problems(NotFound, Conflict))
def delete_model(model_id: ModelId, service: TheService) -> None:
    """Delete a model that no alias points at. Its job's results stay."""
    models.remove(service, model_id)


def _from_json(
    service: Service, model_id: str, text: bytes, options: PredictOptions
) -> Predictions:
    body = parse_json(text)
    request = validated(PredictRequest, {"rows": body} if isinstance(body, list) else body)
    return predict.from_json(service, model_id, request, options.threshold)


def _from_file(service: Service, model_id: str, path: Path, options: PredictOptions) -> Predictions:
    # `curl -d` labels JSON as a form.
    with path.open("rb") as file:
        is_request = options.format is None and _REQUEST_START.match(file.read(256))
    if not is_request:
        return predict.from_file(service, model_id, path, options)
    check_size(path.stat().st_size, service.settings, "max_json_bytes")
    return _from_json(service, model_id, path.read_bytes(), options)
