"""What routes take, named once."""

from typing import Annotated, Any

from fastapi import Depends, Header, Path, Query, Request

from foldwise.api.guard import CALLER
from foldwise.api.predictor import Predictor
from foldwise.contract.base import Paging
from foldwise.operations import examples
from foldwise.operations.caller import Caller
from foldwise.operations.service import Service


async def _service(request: Request) -> Service:
    """It sees the caller's workspace and no other."""
    service: Service = request.app.state.service
    return service.acting_for(request.scope[CALLER])


async def _caller(request: Request) -> Caller:
    caller: Caller = request.scope[CALLER]
    return caller


async def _predictor(request: Request) -> Predictor:
    predictor: Predictor = request.app.state.predictor
    return predictor


def _id(example: str, meaning: str) -> Any:
    return Path(openapi_examples={example: {"summary": meaning, "value": example}})


TheService = Annotated[Service, Depends(_service)]
TheCaller = Annotated[Caller, Depends(_caller)]
ThePredictor = Annotated[Predictor, Depends(_predictor)]
IdempotencyKey = Annotated[
    str | None,
    Header(
        alias="Idempotency-Key",
        min_length=1,
        max_length=255,
        description="Send a new random value with each request, and the same one to retry it.",
    ),
]
PageQuery = Annotated[Paging, Query()]
DatasetId = Annotated[str, _id(examples.DATASET_ID, "The built-in iris table")]
JobId = Annotated[str, _id(examples.JOB_ID, "The newest train job on the built-in table")]
SweepId = Annotated[str, _id(examples.SWEEP_ID, "The newest sweep on the built-in table")]
CompareId = Annotated[str, _id(examples.COMPARE_ID, "The newest comparison on the built-in table")]
ClusterId = Annotated[str, _id(examples.CLUSTER_ID, "The newest cluster job on the built-in table")]
ProjectId = Annotated[str, _id(examples.PROJECT_ID, "The newest project job on the built-in table")]
ModelId = Annotated[str, _id(examples.MODEL_ID, "The newest model of the built-in table")]
AliasName = Annotated[str, _id("flowers", "A name of your choice")]
ModelVersion = Annotated[str, _id("1", "The model's id, or 1 for whichever it is")]
