"""32 single-precision numbers as one value, which LLVM spreads over the machine's vector registers.

Numba vectorises a plain loop only by keeping its sums in memory, which is several times slower.
"""

from collections.abc import Callable
from typing import Any

from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

ir = cgutils.ir  # llvmlite's, in the version that numba chose.

LANES = 32
Lanes = Any

_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_NO_NAN = ("nnan", "nsz")


class _LanesType(types.Type):  # type: ignore[misc]
    """How numba knows such a value."""


_LANES = _LanesType("Lanes")
register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _call(builder: Any, name: str, result: Any, *arguments: Any, **flags: Any) -> Any:
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    function = cgutils.get_or_insert_function(
        builder.module, kind, f"llvm.{name}.v{arguments[0].type.count}f32"
    )
    return builder.call(function, arguments, **flags)


def _emitting(emit: Callable[..., Any]) -> Callable[..., Any]:
    return lambda _context, builder, _signature, arguments: emit(builder, *arguments)


def _of_two(emit: Callable[..., Any], result: Any = _LANES) -> Callable[[Lanes, Lanes], Any]:
    def typed(_typing: Any, _left: Any, _right: Any) -> Any:
        return result(_LANES, _LANES), _emitting(emit)

    return intrinsic(typed)  # type: ignore[no-any-return]


def _of_one(emit: Callable[..., Any], result: Any, given: Any = _LANES) -> Callable[[Any], Any]:
    def typed(_typing: Any, _value: Any) -> Any:
        return result(given), _emitting(emit)

    return intrinsic(typed)  # type: ignore[no-any-return]


def _choosing(name: str) -> Callable[..., Any]:
    # Not a comparison and a `select`, which LLVM turns into masked stores. AMD's are very slow.
    return lambda code, a, b: _call(code, name, _VECTOR, a, b, fastmath=_NO_NAN)


def _reducing(name: str) -> Callable[..., Any]:
    return lambda code, a: _call(code, f"vector.reduce.{name}", ir.FloatType(), a, fastmath=_NO_NAN)


def _pick(code: Any, left: Any, right: Any, lanes: range | list[int]) -> Any:
    return code.shuffle_vector(left, right, ir.VectorType(ir.IntType(32), len(lanes))(list(lanes)))


def _adding_gap(add: Callable[..., Any]) -> Callable[[Lanes, Lanes, Lanes], Lanes]:
    # Written eight lanes at a time. Whole, the gaps would not fit AVX2's registers beside the sums.
    def emit(code: Any, *values: Any) -> Any:
        parts = []
        for first in range(0, LANES, 8):
            total, left, right = (_pick(code, one, one, range(first, first + 8)) for one in values)
            parts.append(add(code, total, code.fsub(left, right)))
        while len(parts) > 1:
            both = range(2 * parts[0].type.count)
            parts = [_pick(code, parts[at], parts[at + 1], both) for at in range(0, len(parts), 2)]
        return parts[0]

    def typed(_typing: Any, _total: Any, _left: Any, _right: Any) -> Any:
        return _LANES(_LANES, _LANES, _LANES), _emitting(emit)

    return intrinsic(typed)  # type: ignore[no-any-return]


def _emit_absolute(code: Any, value: Any) -> Any:
    return _call(code, "fabs", value.type, value)


def _emit_repeated(code: Any, number: Any) -> Any:
    first = code.insert_element(_VECTOR(ir.Undefined), number, ir.IntType(32)(0))
    return _pick(code, first, first, [0] * LANES)


def _emit_at_most(code: Any, left: Any, right: Any) -> Any:
    bits = code.bitcast(code.fcmp_ordered("<=", left, right), ir.IntType(LANES))
    return code.zext(bits, ir.IntType(64))


def _address(context: Any, code: Any, signature: Any, arguments: Any) -> Any:
    array = context.make_array(signature.args[0])(context, code, arguments[0])
    place = code.add(code.mul(arguments[1], code.extract_value(array.shape, 1)), arguments[2])
    first = code.gep(array.data, [code.mul(place, place.type(LANES))])
    return code.bitcast(first, _VECTOR.as_pointer())


def _load(_typing: Any, array: Any, _first: Any, _second: Any) -> Any:
    def emit(context: Any, code: Any, signature: Any, arguments: Any) -> Any:
        return code.load(_address(context, code, signature, arguments), align=4, typ=_VECTOR)

    return _LANES(array, types.intp, types.intp), emit


def _store(_typing: Any, array: Any, _first: Any, _second: Any, _lanes: Any) -> Any:
    def emit(context: Any, code: Any, signature: Any, arguments: Any) -> None:
        code.store(arguments[3], _address(context, code, signature, arguments), align=4)

    return types.none(array, types.intp, types.intp, _LANES), emit


load: Callable[[Any, int, int], Lanes] = intrinsic(_load)
"""`array[first, second]`, of a C-ordered array whose third axis is the lanes."""
store: Callable[[Any, int, int, Lanes], None] = intrinsic(_store)
repeated = _of_one(_emit_repeated, _LANES, types.float32)
absolute = _of_one(_emit_absolute, _LANES)
lowest = _of_one(_reducing("fmin"), types.float32)
highest = _of_one(_reducing("fmax"), types.float32)
plus = _of_two(lambda code, a, b: code.fadd(a, b))
minus = _of_two(lambda code, a, b: code.fsub(a, b))
plus_gap = _adding_gap(lambda code, total, gap: code.fadd(total, _emit_absolute(code, gap)))
plus_squared_gap = _adding_gap(
    lambda code, total, gap: _call(code, "fmuladd", gap.type, gap, gap, total)
)
shifted = _of_two(lambda code, a, b: _pick(code, a, b, range(LANES - 1, 2 * LANES - 1)))
"""The last lane of the left, and then all but the last of the right."""
lesser = _of_two(_choosing("minnum"))
greater = _of_two(_choosing("maxnum"))
at_most = _of_two(_emit_at_most, types.uint64)
"""A bit for each lane in which the left is at most the right."""
