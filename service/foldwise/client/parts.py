"""Predicting a table in as many calls as the service's limits need."""

import re
from collections.abc import Callable
from typing import Any

from foldwise.contract.limits import Limits
from foldwise.contract.models import Predictions
from foldwise.errors import InvalidInput, TooLarge

type PredictPart = Callable[[str, slice], Predictions]
"""Given a model's name and which rows to send."""

_USUAL_ROWS: int = Limits.model_fields["max_predict_rows"].default
_ROW = re.compile(r"(?<=^Row )\d+")


def in_parts(predict: PredictPart, model: str, n_rows: int) -> Predictions:
    """One answer for all rows. The limits are settings, so a part that is refused is halved."""
    parts: dict[int, Predictions] = {}
    start, size = 0, min(n_rows, _USUAL_ROWS)
    while start < n_rows or not parts:
        try:
            parts[start] = predict(model, slice(start, start + size))
        except TooLarge as error:
            if size <= 1 or error.code == "too_many_columns":
                raise
            size = (size + 1) // 2
            continue
        except InvalidInput as error:
            raise InvalidInput(error.code, _renumbered(error.detail, start)) from None
        model = parts[start].model_id  # An alias may move before the next part.
        start += size
    return parts[0] if len(parts) == 1 else _joined(parts)


def _joined(parts: dict[int, Predictions]) -> Predictions:
    lists = {"predictions", "probabilities", "warnings", "ids", "explanations", "errors"}
    joined: dict[str, list[Any]] = {name: [] for name in lists & parts[0].model_fields_set}
    for start, part in parts.items():
        place = f"In rows {start:,} to {start + len(part.predictions) - 1:,}:"
        moved: dict[str, list[Any]] = {
            "warnings": [
                notice.model_copy(update={"detail": f"{place} {notice.detail}"})
                for notice in part.warnings
            ],
            "errors": [
                error.model_copy(
                    update={"row": start + error.row, "detail": _renumbered(error.detail, start)}
                )
                for error in part.errors
            ],
        }
        for name, items in joined.items():
            items += moved.get(name, getattr(part, name))
    return parts[0].model_copy(update=joined)


def _renumbered(detail: str, start: int) -> str:
    """The service counts from the start of a part, and the caller from that of the table."""
    return _ROW.sub(lambda row: str(start + int(row[0])), detail)
