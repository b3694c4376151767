"""The Open Inference Protocol's routes, which KServe, Triton and MLServer clients call."""

import secrets
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Request, Response

import foldwise
from foldwise.api import tensors
from foldwise.api.answers import listed, to_json
from foldwise.api.bodies import receive_json
from foldwise.api.health import TheVitals
from foldwise.api.openapi import INFER_BODY
from foldwise.api.parameters import ModelId, ModelVersion, TheCaller, ThePredictor
from foldwise.api.tables import SHORT_BYTES
from foldwise.contract.inference import (
    InferenceError,
    InferRequest,
    InferResponse,
    ModelMetadata,
    ModelState,
    ServerLive,
    ServerMetadata,
    ServerReady,
)
from foldwise.contract.limits import Limits
from foldwise.contract.models import CallOptions
from foldwise.errors import NotFound, quoted
from foldwise.operations.loaded import Loaded
from foldwise.operations.predict import Answer, Table

router = APIRouter(
    prefix="/v2",
    tags=["open inference protocol"],
    responses={status: {"model": InferenceError} for status in ("4XX", "5XX")},
)


async def _current(model_id: ModelId, caller: TheCaller, predictor: ThePredictor) -> Loaded:
    return await predictor.model(caller, model_id)


async def _pinned(
    model_id: ModelId, version: ModelVersion, caller: TheCaller, predictor: ThePredictor
) -> Loaded:
    loaded = await predictor.model(caller, model_id)
    if version not in (loaded.id, "1"):
        raise NotFound(
            "version_not_found",
            f"{quoted(model_id)} has no version {quoted(version)}. It stands for {loaded.id}.",
        )
    return loaded


@router.get("")
async def get_server_metadata() -> ServerMetadata:
    """The server's name and version."""
    return ServerMetadata(
        name="foldwise", version=foldwise.__version__, extensions=["binary_tensor_data"]
    )


@router.get("/health/live")
async def get_server_live() -> ServerLive:
    """Whether the process answers."""
    return ServerLive()


@router.get("/health/ready")
async def get_server_ready(vitals: TheVitals) -> ServerReady:
    """Whether the process can reach its database."""
    await vitals.database.ask()
    return ServerReady()


def _add_model_routes(path: str, noun: str, find: Any) -> None:
    """The protocol has each of these with a version and without."""
    found = Depends(find)

    @router.get(path, name=f"get_{noun}_metadata")
    def metadata(model_id: ModelId, loaded: Annotated[Loaded, found]) -> ModelMetadata:
        """A model's inputs and outputs."""
        return ModelMetadata(
            name=model_id,
            versions=[loaded.id],
            platform="foldwise",
            inputs=tensors.describe_inputs(loaded.model),
            outputs=tensors.describe_outputs(loaded.model),
        )

    @router.get(f"{path}/ready", name=f"get_{noun}_ready", dependencies=[found])
    async def ready(model_id: ModelId) -> ModelState:
        """Answers once the model is in memory."""
        return ModelState(name=model_id)

    @router.post(
        f"{path}/infer",
        name=f"infer_with_{noun}",
        response_model=InferResponse,
        openapi_extra=INFER_BODY,
    )
    async def infer(
        model_id: ModelId,
        loaded: Annotated[Loaded, found],
        request: Request,
        caller: TheCaller,
        predictor: ThePredictor,
    ) -> Response:
        """Predict from one input for each column, in JSON or as binary tensors."""
        body = await receive_json(request, predictor.settings)
        caller.check()
        call = _Call(model_id, body, request.headers, loaded, predictor.settings)
        is_short = len(body) <= SHORT_BYTES and "content-encoding" not in request.headers
        answer = await predictor.answer(caller, loaded, is_short, call.read, call.write)
        return Response(answer, media_type="application/json")


_add_model_routes("/models/{model_id}", "model", _current)
_add_model_routes("/models/{model_id}/versions/{version}", "version", _pinned)


@dataclass
class _Call:
    """One inference, whose answer echoes parts of its request."""

    name: str
    body: bytes
    headers: Mapping[str, str]
    loaded: Loaded
    limits: Limits
    request: InferRequest = field(init=False)

    def read(self) -> tuple[Table, CallOptions]:
        self.request, binary = tensors.read_request(self.body, self.headers, self.limits)
        parameters = self.request.parameters
        options = CallOptions(threshold=parameters.threshold if parameters else None)
        return tensors.read_columns(self.request, binary, self.loaded.model.reader.names), options

    def write(self, loaded: Loaded, answer: Answer) -> bytes:
        data = {"predict": answer.labels, "predict_proba": listed(answer.probabilities.ravel())}
        described = tensors.describe_outputs(loaded.model, len(answer.labels))
        outputs = {one.name: dict(one) | {"data": data[one.name]} for one in described}
        wanted = dict.fromkeys(output.name for output in self.request.outputs or ())
        parameters: dict[str, object] = {}
        if answer.threshold is not None:
            parameters["threshold"] = answer.threshold
        if answer.warnings:  # The protocol allows no lists here.
            parameters["warnings"] = to_json(answer.warnings).decode()
        return to_json(
            {
                "model_name": self.name,
                "model_version": loaded.id,
                "id": self.request.id or secrets.token_hex(10),
                "parameters": parameters,
                "outputs": [outputs[name] for name in wanted or outputs],
            }
        )
