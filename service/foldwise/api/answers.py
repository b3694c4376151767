"""Predictions as JSON, written without building pydantic models of them."""

from collections.abc import Iterable, Sequence
from typing import Any

import msgspec
from numpy.typing import NDArray
from pydantic import BaseModel

from foldwise.operations.loaded import Loaded
from foldwise.operations.predict import Answer

_NUMBERS_AT_ONCE = 20_000
"""Writing holds the GIL, for about a millisecond with this many."""


def _plain(value: object) -> object:
    return value.model_dump() if isinstance(value, BaseModel) else str(value)


to_json = msgspec.json.Encoder(enc_hook=_plain).encode
"""NaN and infinity are written as null."""


def predictions_json(loaded: Loaded, answer: Answer) -> bytes:
    """In the shape of `Predictions`."""
    body: dict[str, Any] = {
        "model_id": loaded.id,
        "classes": loaded.model.classes,
        "predictions": answer.labels,
        "probabilities": listed(answer.probabilities) if not answer.errors else None,
        "positive_label": loaded.model.positive_label,
        "threshold": answer.threshold,
        "warnings": answer.warnings,
    }
    if answer.ids is not None:
        body["ids"] = answer.ids
    if answer.explanations is not None:
        body["explanations"] = list(map(msgspec.Raw, answer.explanations))
    if answer.errors is not None:
        body["errors"] = [error.model_dump() for error in answer.errors]
    if answer.errors:
        body["probabilities"] = [msgspec.Raw(to_json(row.tolist())) for row in answer.probabilities]
        skipped = {error.row for error in answer.errors}
        for name in body.keys() & {"predictions", "probabilities", "explanations"}:
            body[name] = _with_gaps(body[name], skipped)
    return to_json(body)


def listed(array: NDArray[Any]) -> object:
    """An array in a form that `to_json` takes. A large one is written here, in parts."""
    if array.size <= _NUMBERS_AT_ONCE:
        return array.tolist()
    step = max(1, _NUMBERS_AT_ONCE * len(array) // array.size)
    parts: Iterable[bytes] = (
        to_json(array[start : start + step].tolist())[1:-1] for start in range(0, len(array), step)
    )
    return msgspec.Raw(b"[%b]" % b",".join(parts))


def _with_gaps(items: Sequence[Any], gaps: set[int]) -> list[Any]:
    remaining = iter(items)
    return [None if row in gaps else next(remaining) for row in range(len(items) + len(gaps))]
