"""Lanes from and to contiguous arrays. Nothing checks the bounds."""

from collections.abc import Callable
from typing import Any

from numba.core import types
from numba.extending import intrinsic

from foldwise.ml.compiled.lanes.kind import Lanes, LanesType, spread

LANES = 32
"""Singles in a row. That is several registers, whose sums do not wait for each other."""
_ROW = LanesType(types.float32, LANES)


def _address(context: Any, builder: Any, kind: Any, array: Any, values: Any) -> Any:
    """`values` has the array, and then a flat place or the two indices of a row."""
    parts, place = context.make_array(array)(context, builder, values[0]), values[1]
    if len(values) == 3:
        row = builder.add(builder.mul(place, builder.extract_value(parts.shape, 1)), values[2])
        place = builder.mul(row, row.type(LANES))
    first = builder.gep(parts.data, [place])
    return builder.bitcast(first, context.get_value_type(kind).as_pointer())


def _load(kind: Any, array: Any, n_indices: int) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        address = _address(context, builder, kind, array, values)
        return builder.load(address, align=4, typ=context.get_value_type(kind))

    return kind(array, *[types.int64] * n_indices), generate


def _store(kind: Any, array: Any, n_indices: int) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, values: Any) -> None:
        builder.store(values[-1], _address(context, builder, kind, array, values[:-1]), align=4)

    signature = types.void(array, *[types.int64] * n_indices, kind)
    return (signature, generate) if array.dtype == kind.dtype else None


def _fill(kind: LanesType, *given: Any) -> Any:
    return kind(*given), lambda context, builder, _, values: spread(
        context, builder, values[-1], given[-1], kind
    )


load: Callable[[Any, int], Lanes] = intrinsic(
    lambda _, array, at: _load(LanesType(array.dtype), array, 1)
)
"""From a place in an array, counted as if it were flat."""
cell: Callable[[Any, int], float] = intrinsic(lambda _, array, at: _load(array.dtype, array, 1))
"""One number, from such a place."""
store: Callable[[Any, int, Lanes], None] = intrinsic(
    lambda _, array, at, lanes: _store(lanes, array, 1)
)
fill: Callable[[Any, float], Lanes] = intrinsic(
    lambda _, array, number: _fill(LanesType(array.dtype), array, number)
)
"""A number in every lane, of an array's type."""

load_row: Callable[[Any, int, int], Lanes] = intrinsic(
    lambda _, array, first, second: _load(_ROW, array, 2)
)
"""`array[first, second]`, of singles whose third axis is LANES long."""
store_row: Callable[[Any, int, int, Lanes], None] = intrinsic(
    lambda _, array, first, second, lanes: _store(_ROW, array, 2)
)
fill_row: Callable[[Any], Lanes] = intrinsic(lambda _, number: _fill(_ROW, number))
