"""What a model's predict requests look like: their JSON Schema, and one that works."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from foldwise.cells.coder import Coder
from foldwise.cells.moments import spell_moment
from foldwise.contract.models import CallOptions
from foldwise.ml.preparation.profile import InputProfile

_CATEGORIES_SHOWN = 100
_DAY = 86_400


def example_row(coders: Sequence[Coder], profiles: Mapping[str, InputProfile]) -> dict[str, Any]:
    """Each input's typical value, taken apart from the others and rounded, so it is no real row."""
    return {coder.name: _typical_cell(coder, profiles.get(coder.name)) for coder in coders}


def request_schema(coders: Sequence[Coder], profiles: Mapping[str, InputProfile]) -> dict[str, Any]:
    """Of the JSON body. It allows every spelling of a cell that the model reads."""
    cells = {coder.name: _cell_schema(coder) for coder in coders}
    columns = {name: {"type": "array", "items": cell} for name, cell in cells.items()}
    having_all = {"type": "object", "required": list(cells)}
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "type": "object",
        "properties": {
            "rows": {"type": "array", "items": having_all | {"properties": cells}},
            "columns": having_all | {"properties": columns},
            **CallOptions.model_json_schema()["properties"],
        },
        "oneOf": [{"required": ["rows"]}, {"required": ["columns"]}],
        "additionalProperties": False,
        "examples": [{"rows": [example_row(coders, profiles)]}],
    }


def _cell_schema(coder: Coder) -> dict[str, Any]:
    if coder.reads == "datetime":
        return {
            "type": ["string", "null"],
            "description": "A date or time, in ISO 8601 or as the training file wrote it.",
        }
    if coder.reads == "numeric":
        return {
            "type": ["number", "string", "boolean", "null"],
            "description": "A number, or its text as the training file wrote it.",
        }
    return {
        "type": ["string", "number", "boolean", "null"],
        "description": f"One of {len(coder.categories):,} categories. Any other gives a warning.",
        "examples": list(coder.categories[:_CATEGORIES_SHOWN]),
    }


def _typical_cell(coder: Coder, profile: InputProfile | None) -> object:
    if coder.categories:
        return coder.categories[int(profile.typical) if profile else 0]
    if profile is None:
        return None
    width = profile.high - profile.low
    if coder.reads == "datetime":
        return spell_moment(profile.typical // _DAY * _DAY if width > _DAY else profile.typical)
    number = profile.typical
    if 0 < width < math.inf:
        number = round(number, 1 - math.floor(math.log10(width)))
    return int(number) if number.is_integer() and abs(number) < 1e15 else number
