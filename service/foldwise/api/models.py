"""The model routes."""

import re
from pathlib import Path
from typing import Annotated, Any

from anyio import to_thread
from fastapi import APIRouter, Query, Request, Response

from foldwise.api.answers import predictions_json
from foldwise.api.bodies import check_size, media_type, receive_file, receive_json
from foldwise.api.downloads import download, downloads, inline
from foldwise.api.openapi import PREDICT_BODY
from foldwise.api.parameters import ModelId, PageQuery, TheCaller, ThePredictor, TheService
from foldwise.api.problems import problems
from foldwise.contract.base import Page
from foldwise.contract.models import CallOptions, ModelInfo, Predictions, PredictOptions
from foldwise.contract.structure import Structure, StructureOptions
from foldwise.errors import Conflict, Malformed, NotFound, TooLarge
from foldwise.operations import models, predict
from foldwise.settings import Settings

router = APIRouter(prefix="/models", tags=["models"])

_REQUEST_START = re.compile(
    rb'\s*\{\s*("(%b)"[^}]*)?"(rows|columns)"\s*:\s*[\[{]'
    % "|".join(CallOptions.model_fields).encode()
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
    response_model=Predictions,
    responses=problems(Malformed, NotFound, TooLarge),
    openapi_extra=PREDICT_BODY,
)
async def predict_rows(
    model_id: ModelId,
    options: Annotated[PredictOptions, Query()],
    request: Request,
    caller: TheCaller,
    predictor: ThePredictor,
) -> Response:
    """Predict JSON rows or columns, or a file in any format that an upload can have."""
    settings = predictor.settings

    async def from_json(text: bytes) -> Response:
        loaded = await predictor.model(caller, model_id)
        body = await predictor.answer_json(caller, loaded, text, options)
        return Response(body, media_type="application/json")

    if media_type(request) == "application/json":
        return await from_json(await receive_json(request, settings))
    async with receive_file(request, settings) as upload:
        if text := await to_thread.run_sync(_json_request_in, upload.path, options, settings):
            return await from_json(text)
        loaded = await predictor.model(caller, model_id)
        body = await to_thread.run_sync(
            lambda: predictions_json(
                loaded, predict.from_file(caller, loaded, upload.path, options, settings)
            ),
            limiter=request.app.state.file_readers,
        )
    return Response(body, media_type="application/json")


@router.get("/{model_id}/schema", responses=problems(NotFound))
def get_request_schema(model_id: ModelId, service: TheService) -> dict[str, Any]:
    """The JSON Schema of this model's predict requests."""
    return models.schema(service, model_id)


@router.get("/{model_id}/example", responses=problems(NotFound))
def get_example_request(model_id: ModelId, service: TheService) -> dict[str, Any]:
    """A predict request that works, made of each column's typical value."""
    return models.example(service, model_id)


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


def _json_request_in(path: Path, options: PredictOptions, settings: Settings) -> bytes | None:
    """`curl -d` labels JSON as a form."""
    with path.open("rb") as file:
        if options.format is not None or not _REQUEST_START.match(file.read(512)):
            return None
    check_size(path.stat().st_size, settings, "max_json_bytes")
    return path.read_bytes()
