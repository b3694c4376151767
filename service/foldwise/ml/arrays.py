"""Dataclasses of arrays, flattened to named arrays and back. This is how a model is stored."""

import dataclasses
from collections.abc import Mapping
from typing import Any

from numpy.typing import NDArray


def to_arrays(holder: Any, prefix: str = "") -> dict[str, NDArray[Any]]:
    """A field that is itself a dataclass gives `field.name` for each of its own."""
    arrays: dict[str, NDArray[Any]] = {}
    for field in dataclasses.fields(holder):
        name, value = prefix + field.name, getattr(holder, field.name)
        arrays |= to_arrays(value, f"{name}.") if dataclasses.is_dataclass(value) else {name: value}
    return arrays


def from_arrays[Holder](kind: type[Holder], arrays: Mapping[str, Any], prefix: str = "") -> Holder:
    """The inverse. A field that was added after the arrays were stored takes its default."""
    values = {}
    for field in dataclasses.fields(kind):  # type: ignore[arg-type]
        name = prefix + field.name
        if isinstance(field.type, type) and dataclasses.is_dataclass(field.type):
            values[field.name] = from_arrays(field.type, arrays, f"{name}.")
        elif name in arrays:
            values[field.name] = arrays[name]
    return kind(**values)
