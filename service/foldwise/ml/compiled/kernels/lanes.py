"""64 bytes of floats as one value in compiled code: 16 of float32, or 8 of float64.

Numba's own vectoriser handles neither `exp`, nor a search for the largest, nor a block of sums
held in registers. LLVM maps these values to whatever vector unit the machine has. Arithmetic is
lane by lane, and a plain number stands for itself in every lane.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir  # type: ignore[import-untyped]
from numba.core import cgutils, types
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

LANE_BYTES = 64
SINGLES, DOUBLES = LANE_BYTES // 4, LANE_BYTES // 8
Lanes = Any


class _LanesType(types.Type):
    def __init__(self, dtype: Any, count: int | None = None) -> None:
        self.dtype, self.count = dtype, count or LANE_BYTES * 8 // dtype.bitwidth
        super().__init__(f"Lanes({dtype}, {self.count})")


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: _LanesType) -> None:
        element = manager.lookup(kind.dtype).get_value_type()
        super().__init__(manager, kind, ir.VectorType(element, kind.count))


def _spread(context: Any, builder: Any, value: Any, given: Any, kind: _LanesType) -> Any:
    if isinstance(given, _LanesType):
        return value
    number = context.cast(builder, value, given, kind.dtype)
    first = builder.insert_element(context.get_value_type(kind)(None), number, ir.IntType(32)(0))
    return _pick(builder, first, [0] * kind.count)


def _pick(builder: Any, lanes: Any, places: list[int]) -> Any:
    return builder.shuffle_vector(lanes, lanes, ir.VectorType(ir.IntType(32), len(places))(places))


def _call(builder: Any, name: str, *operands: Any) -> Any:
    vector = operands[0].type
    full_name = f"llvm.{name}.v{vector.count}{vector.element.intrinsic_name}"
    signature = ir.FunctionType(vector, [vector] * len(operands))
    function = cgutils.get_or_insert_function(builder.module, signature, full_name)
    return builder.call(function, operands)


def _lanewise(emit: Callable[..., Any], *given: Any) -> tuple[Any, Callable[..., Any]] | None:
    """The signature and the code of an operation, if any of its operands is lanes."""
    kind = next((one for one in given if isinstance(one, _LanesType)), None)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pairs = zip(values, signature.args, strict=True)
        return emit(builder, *(_spread(context, builder, *pair, kind) for pair in pairs))  # type: ignore[arg-type]

    return None if kind is None else (kind(*given), generate)


def _define_operator(symbol: Any, emit: Callable[..., Any]) -> None:
    @type_callable(symbol)  # type: ignore[untyped-decorator]
    def result_type(_context: Any) -> Any:
        return lambda a, b: next((one for one in (a, b) if isinstance(one, _LanesType)), None)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _lanewise(emit, *signature.args)[1](context, builder, signature, values)  # type: ignore[index]

    for pair in [(_LanesType, _LanesType), (_LanesType, types.Number), (types.Number, _LanesType)]:
        lower_builtin(symbol, *pair)(generate)


_define_operator(operator.add, ir.IRBuilder.fadd)
_define_operator(operator.sub, ir.IRBuilder.fsub)
_define_operator(operator.mul, ir.IRBuilder.fmul)
_define_operator(operator.truediv, ir.IRBuilder.fdiv)


def _choice(comparison: str) -> Callable[..., Any]:
    return lambda builder, a, b, yes, no: builder.select(
        builder.fcmp_ordered(comparison, a, b), yes, no
    )


def _larger(builder: Any, a: Any, b: Any) -> Any:
    return _choice(">")(builder, a, b, a, b)


def _exp(builder: Any, x: Any) -> Any:
    """2^n times a Taylor series in the remainder. It is 0 well before numbers turn denormal."""
    vector = x.type
    is_single = isinstance(vector.element, ir.FloatType)
    bits, mantissa, degree, floor = (32, 23, 7, -60.0) if is_single else (64, 52, 12, -600.0)
    whole = ir.VectorType(ir.IntType(bits), vector.count)

    def all_of(value: float, kind: Any = vector) -> Any:
        return kind([value] * vector.count)

    rounder = all_of(1.5 * 2.0**mantissa)  # Adding it leaves the nearest integer in the low bits.
    shifted = _call(builder, "fmuladd", x, all_of(1 / math.log(2)), rounder)
    rest = _call(builder, "fmuladd", builder.fsub(shifted, rounder), all_of(-math.log(2)), x)
    series = all_of(1 / math.factorial(degree))
    for power in reversed(range(degree)):
        series = _call(builder, "fmuladd", series, rest, all_of(1 / math.factorial(power)))
    exponent = builder.shl(builder.bitcast(shifted, whole), all_of(mantissa, whole))
    result = builder.bitcast(builder.add(builder.bitcast(series, whole), exponent), vector)
    return _choice(">")(builder, x, all_of(floor), result, all_of(0.0))


def _reduction(combine: Callable[..., Any]) -> Any:
    def generate(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        (lanes,) = values
        while (half := lanes.type.count // 2) > 0:
            halves = (_pick(builder, lanes, [*range(at, at + half)]) for at in (0, half))
            lanes = combine(builder, *halves)
        return builder.extract_element(lanes, ir.IntType(32)(0))

    return intrinsic(lambda _typing, lanes: (lanes.dtype(lanes), generate))


def _address(context: Any, builder: Any, signature: Any, values: Any, kind: _LanesType) -> Any:
    data = context.make_array(signature.args[0])(context, builder, values[0]).data
    return builder.bitcast(
        builder.gep(data, [values[1]]), context.get_value_type(kind).as_pointer()
    )


def _load(_typing: Any, array: Any, at: Any) -> Any:
    kind = _LanesType(array.dtype)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address = _address(context, builder, signature, values, kind)
        return builder.load(address, align=4, typ=context.get_value_type(kind))

    return kind(array, types.int64), generate


def _store(_typing: Any, array: Any, at: Any, lanes: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, signature, values, lanes), align=4)

    return (types.void(array, types.int64, lanes), generate) if array.dtype == lanes.dtype else None


def _fill(_typing: Any, array: Any, number: Any) -> Any:
    kind = _LanesType(array.dtype)
    return kind(array, number), lambda context, builder, _, values: _spread(
        context, builder, values[1], number, kind
    )


def _cell(_typing: Any, array: Any, at: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        data = context.make_array(array)(context, builder, values[0]).data
        return builder.load(builder.gep(data, [values[1]]))

    return array.dtype(array, types.int64), generate


def _widen(_typing: Any, lanes: Any) -> Any:
    wide = _LanesType(types.float64)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        halves = [
            _pick(builder, values[0], [*range(at, at + wide.count)]) for at in (0, wide.count)
        ]
        doubles = [builder.fpext(half, context.get_value_type(wide)) for half in halves]
        return context.make_tuple(builder, signature.return_type, doubles)

    return types.containers.UniTuple(wide, 2)(lanes), generate


load: Callable[[Any, int], Lanes] = intrinsic(_load)
"""From a place in a contiguous array, counted as if it were flat. Nothing checks the bounds."""
cell: Callable[[Any, int], float] = intrinsic(_cell)
"""One number, from such a place."""
store: Callable[[Any, int, Lanes], None] = intrinsic(_store)
fill: Callable[[Any, float], Lanes] = intrinsic(_fill)
"""A number in every lane, of an array's type."""
widen: Callable[[Lanes], tuple[Lanes, Lanes]] = intrinsic(_widen)
"""Each half of float32 lanes, as float64."""
total: Callable[[Lanes], float] = _reduction(ir.IRBuilder.fadd)
largest: Callable[[Lanes], float] = _reduction(_larger)
exp: Callable[[Lanes], Lanes] = intrinsic(lambda _, x: _lanewise(_exp, x))
"""For x up to 80."""
sqrt: Callable[[Lanes], Lanes] = intrinsic(
    lambda _, x: _lanewise(lambda builder, lanes: _call(builder, "sqrt", lanes), x)
)
larger: Callable[[Lanes, Lanes], Lanes] = intrinsic(lambda _, a, b: _lanewise(_larger, a, b))
multiply_add: Callable[[Lanes, Lanes, Lanes], Lanes] = intrinsic(
    lambda _, a, b, c: _lanewise(lambda builder, *all: _call(builder, "fmuladd", *all), a, b, c)
)
if_greater: Callable[[Lanes, Lanes, Lanes, Lanes], Lanes] = intrinsic(
    lambda _, a, b, yes, no: _lanewise(_choice(">"), a, b, yes, no)
)
if_equal: Callable[[Lanes, Lanes, Lanes, Lanes], Lanes] = intrinsic(
    lambda _, a, b, yes, no: _lanewise(_choice("=="), a, b, yes, no)
)
