"""From Python values to JSON, and from JSON to the contract's shapes."""

import json
from collections.abc import Mapping
from datetime import date
from functools import cache, reduce
from operator import getitem
from typing import Any

import msgspec
from pydantic import BaseModel, SecretStr, TypeAdapter, ValidationError

from foldwise.client.failures import ServiceFault
from foldwise.errors import InvalidInput, quoted


def parse[Shape](shape: type[Shape], text: bytes | str) -> Shape:
    """An answer as a `shape`, without any fields or metrics that a newer service has added."""
    adapter: TypeAdapter[Shape] = _adapter(shape)  # type: ignore[arg-type]
    try:
        try:
            return adapter.validate_json(text)
        except ValidationError as error:
            data = json.loads(text)
            for fault in error.errors():
                if fault["type"] == "literal_error" and fault["loc"][-1:] == ("[key]",):
                    del reduce(getitem, fault["loc"][:-2], data)[fault["loc"][-2]]
            return adapter.validate_python(data, extra="ignore", context={"is_answer": True})
    except (ValueError, LookupError) as error:
        raise ServiceFault(
            "unexpected_answer",
            f"The answer {quoted(text[:200])} is not one that this client knows. Check the URL, "
            "or upgrade Foldwise to the service's version.",
        ) from error


@cache
def _adapter(shape: Any) -> TypeAdapter[Any]:
    return TypeAdapter(shape)


def request_json(request: object) -> bytes:
    """Labels may be keys, and any part may be a shape from the contract."""

    def plain(value: Any) -> Any:
        if isinstance(value, BaseModel):  # Dumping it would leave out a webhook's secret.
            value = {name: getattr(value, name) for name in value.model_fields_set}
        if isinstance(value, Mapping):
            return {plain(key): plain(item) for key, item in value.items()}
        if isinstance(value, list | tuple | range | set):
            return list(map(plain, value))
        return value if isinstance(value, str | int | float | None) else plain(_builtin(value))

    return json.dumps(plain(request)).encode()


def _builtin(value: Any) -> Any:
    """The value behind a secret, or behind a scalar or an array of numpy or pandas."""
    if type(value).__name__ in ("NAType", "NaTType"):
        return None
    if isinstance(value, SecretStr):
        return value.get_secret_value()
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, Mapping):
        return dict(value)
    if hasattr(value, "to_list"):
        return value.to_list()
    if hasattr(value, "tolist"):
        if value.dtype.kind == "M":  # Nanoseconds would come out as a plain number.
            value = value.astype("datetime64[us]")
        elif value.dtype.name in ("float16", "float32"):  # So that 0.1 is 0.1, as in an upload.
            value = value.astype(str).astype(float)
        return value.tolist()
    raise InvalidInput(
        "unsupported_value", f"{quoted(value)} cannot be sent. Use text, numbers, dates or None."
    )


cells_json = msgspec.json.Encoder(enc_hook=_builtin).encode
"""For rows, which are many. NaN is written as null."""
