"""The Open Inference Protocol. Its clients add fields of their own, so unknown ones are ignored."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt

from foldwise.contract.base import Response, Threshold

Datatype = Literal[
    "BOOL",
    "UINT8",
    "UINT16",
    "UINT32",
    "UINT64",
    "INT8",
    "INT16",
    "INT32",
    "INT64",
    "FP16",
    "BF16",
    "FP32",
    "FP64",
    "BYTES",
]
OutputName = Literal["predict", "predict_proba"]


class _Sent(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


class InputParameters(_Sent):
    binary_data_size: NonNegativeInt | None = Field(
        default=None, description="The bytes that it takes after the JSON, in place of `data`."
    )
    content_type: str | None = Field(default=None, description="`pd_json`: each cell is JSON.")


class InputTensor(_Sent):
    """One column."""

    name: str
    shape: list[NonNegativeInt] = Field(description="[rows] or [rows, 1].")
    datatype: Datatype
    parameters: InputParameters | None = None
    data: list[Any] | None = None


class WantedOutput(_Sent):
    name: OutputName


class InferParameters(_Sent):
    threshold: Threshold = None


class InferRequest(_Sent):
    """One input for each column. Without `outputs`, both are returned."""

    id: str | None = None
    parameters: InferParameters | None = None
    inputs: list[InputTensor]
    outputs: list[WantedOutput] | None = None


class TensorMetadata(Response):
    """A size of -1 is the number of rows."""

    name: str
    datatype: Datatype
    shape: list[int]
    parameters: dict[str, str] = {}


class OutputTensor(TensorMetadata):
    """`predict_proba` has the parameter `classes`, a JSON list that orders its columns."""

    data: list[Any] = Field(description="Flat, row after row.")


class InferResponse(Response):
    """The parameters are `threshold`, and `warnings` as a JSON list, where there are any."""

    model_name: str
    model_version: str = Field(description="The id of the model that answered.")
    id: str
    parameters: dict[str, str | float]
    outputs: list[OutputTensor]


class ModelMetadata(Response):
    name: str
    versions: list[str] = Field(description="The id of the model that the name stands for.")
    platform: str
    inputs: list[TensorMetadata]
    outputs: list[TensorMetadata]


class ServerMetadata(Response):
    name: str
    version: str
    extensions: list[str]


class ServerLive(Response):
    live: bool = True


class ServerReady(ServerLive):
    ready: bool = True


class ModelState(Response):
    name: str
    ready: bool = True


class InferenceError(Response):
    """Any refusal under /v2."""

    error: str
