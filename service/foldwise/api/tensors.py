"""Between the Open Inference Protocol's tensors and a table."""

import struct
import zlib
from collections.abc import Collection, Iterator, Mapping
from itertools import chain
from typing import Any

import numpy as np

from foldwise.api.answers import to_json
from foldwise.api.bodies import check_size, parse_json
from foldwise.contract.inference import Datatype, InferRequest, InputTensor, TensorMetadata
from foldwise.contract.limits import Limits
from foldwise.contract.validation import validated
from foldwise.errors import InvalidInput, Malformed, quoted
from foldwise.ml.model import Model

JSON_LENGTH = "inference-header-content-length"

_LENGTH = struct.Struct("<I")
_LABEL_TYPES: dict[type, Datatype] = {bool: "BOOL", int: "INT64", str: "BYTES"}


def describe_inputs(model: Model) -> list[TensorMetadata]:
    return [
        TensorMetadata(
            name=coder.name, datatype="FP64" if coder.reads == "numeric" else "BYTES", shape=[-1, 1]
        )
        for coder in model.header.inputs
    ]


def describe_outputs(model: Model, n_rows: int = -1) -> list[TensorMetadata]:
    datatype = _LABEL_TYPES[type(model.classes[0])]
    return [
        TensorMetadata(
            name="predict",
            datatype=datatype,
            shape=[n_rows, 1],
            parameters={"content_type": "str" if datatype == "BYTES" else "np"},
        ),
        TensorMetadata(
            name="predict_proba",
            datatype="FP64",
            shape=[n_rows, len(model.classes)],
            parameters={"content_type": "np", "classes": to_json(model.classes).decode()},
        ),
    ]


def read_request(
    body: bytes, headers: Mapping[str, str], limits: Limits
) -> tuple[InferRequest, memoryview]:
    """The JSON part of a body, and the binary tensors that follow it."""
    if (encoding := headers.get("content-encoding", "identity")) != "identity":
        body = _decompressed(body, encoding, limits)
    length = headers.get(JSON_LENGTH, str(len(body)))
    if not (length.isdecimal() and len(length) < 20 and int(length) <= len(body)):
        raise Malformed(
            "invalid_tensor",
            f"Inference-Header-Content-Length is {quoted(length)}, and the body has {len(body):,} "
            "bytes. Give the length of its JSON part.",
        )
    return validated(InferRequest, parse_json(body[: int(length)])), memoryview(body)[int(length) :]


def read_columns(
    request: InferRequest, binary: memoryview, names: Collection[str]
) -> dict[str, list[Any]]:
    """The inputs by name. Only the needed `names` are decoded; the others are left empty."""
    columns: dict[str, list[Any]] = {}
    wanted = set(names)
    for tensor in request.inputs:
        if tensor.name in columns:
            raise _refusal(tensor, "is given twice. Send one input for each column")
        own = None
        if tensor.parameters and (size := tensor.parameters.binary_data_size) is not None:
            if size > len(binary):
                raise _refusal(tensor, f"needs {size:,} bytes, and {len(binary):,} are left")
            own, binary = binary[:size], binary[size:]
        columns[tensor.name] = _column(tensor, own) if tensor.name.strip() in wanted else []
    if len(request.inputs) == 1:  # Likely the whole table as one matrix, under any name.
        _check_is_column(request.inputs[0])
    return columns


def _column(tensor: InputTensor, binary: memoryview | None) -> list[Any]:
    _check_is_column(tensor)
    try:
        cells = _from_data(tensor) if binary is None else _from_binary(tensor.datatype, binary)
    except ValueError, struct.error:
        raise _refusal(tensor, f"cannot be decoded as {tensor.datatype} values") from None
    if len(cells) != tensor.shape[0]:
        raise _refusal(tensor, f"has the shape {tensor.shape} and {len(cells):,} values")
    return cells


def _check_is_column(tensor: InputTensor) -> None:
    if not tensor.shape or tensor.shape[1:] not in ([], [1]):
        raise _refusal(
            tensor,
            f"has the shape {quoted(tensor.shape)}. Send one input for each column, under its "
            "name, with the shape [rows] or [rows, 1]",
        )


def _from_data(tensor: InputTensor) -> list[Any]:
    cells = tensor.data or []
    if set(map(type, cells)) == {list}:
        cells = list(chain.from_iterable(cells))
    if tensor.parameters and tensor.parameters.content_type == "pd_json":
        # MLServer's pandas codec writes text so when its column has nulls.
        return [parse_json(cell.encode()) if isinstance(cell, str) else cell for cell in cells]
    return cells


def _from_binary(datatype: Datatype, binary: memoryview) -> list[Any]:
    if datatype == "BYTES":
        return list(_texts(binary))
    if datatype == "BF16":  # The upper half of a float32.
        values: Any = (np.frombuffer(binary, "<u2").astype(np.uint32) << 16).view(np.float32)
    else:
        dtype = np.dtype(datatype.lower().replace("fp", "float"))
        values = np.frombuffer(binary, dtype.newbyteorder("<"))
    cells: list[Any] = values.tolist()
    return cells


def _texts(binary: memoryview) -> Iterator[str]:
    """Each has its length before it."""
    stop = 0
    while stop < len(binary):
        start = stop + _LENGTH.size
        stop = start + _LENGTH.unpack_from(binary, stop)[0]
        if stop > len(binary):
            raise ValueError("The last text is cut short.")
        yield str(binary[start:stop], "utf-8")


def _decompressed(body: bytes, encoding: str, limits: Limits) -> bytes:
    gzip_or_zlib = zlib.decompressobj(zlib.MAX_WBITS | 32)
    try:
        body = gzip_or_zlib.decompress(body, limits.max_json_bytes + 1)
    except zlib.error:
        raise Malformed(
            "invalid_encoding",
            f"The body cannot be read as {quoted(encoding)}. Send gzip, deflate or plain bytes.",
        ) from None
    check_size(len(body), limits, "max_json_bytes")
    return body


def _refusal(tensor: InputTensor, fault: str) -> InvalidInput:
    return InvalidInput("invalid_tensor", f"Input {quoted(tensor.name)} {fault}.")
