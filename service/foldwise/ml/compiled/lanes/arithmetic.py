"""Operations lane by lane, with `+ - * /`. Any operand but one may be a plain number."""

import math
import operator
from collections.abc import Callable
from typing import Any

from numba.core import types
from numba.extending import intrinsic, lower_builtin, type_callable

from foldwise.ml.compiled.lanes.kind import (
    Emit,
    Lanes,
    LanesType,
    call,
    ir,
    kind_among,
    lanewise,
    pick,
)

_NO_NAN = ("nnan", "nsz")
_IN_REGISTER = 8
"""Singles, with AVX2."""


def _define_operator(symbol: Any, emit: Emit) -> None:
    @type_callable(symbol)  # type: ignore[untyped-decorator]
    def result_type(_context: Any) -> Any:
        return lambda a, b: kind_among(a, b)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return lanewise(emit, *signature.args)[1](context, builder, signature, values)

    for pair in [(LanesType, LanesType), (LanesType, types.Number), (types.Number, LanesType)]:
        lower_builtin(symbol, *pair)(generate)


_define_operator(operator.add, ir.IRBuilder.fadd)
_define_operator(operator.sub, ir.IRBuilder.fsub)
_define_operator(operator.mul, ir.IRBuilder.fmul)
_define_operator(operator.truediv, ir.IRBuilder.fdiv)


def choice(comparison: str) -> Emit:
    """`yes` where the comparison of `a` with `b` holds, which it never does with NaN."""
    return lambda builder, a, b, yes, no: builder.select(
        builder.fcmp_ordered(comparison, a, b), yes, no
    )


def choose_larger(builder: Any, a: Any, b: Any) -> Any:
    return choice(">")(builder, a, b, a, b)


def _named(name: str, **flags: Any) -> Emit:
    return lambda builder, *operands: call(builder, name, *operands, **flags)


def _exp(builder: Any, x: Any) -> Any:
    """2^n times a Taylor series in the remainder. It is 0 well before numbers turn denormal."""
    vector = x.type
    is_single = isinstance(vector.element, ir.FloatType)
    bits, mantissa, degree, floor = (32, 23, 7, -60.0) if is_single else (64, 52, 12, -600.0)
    whole = ir.VectorType(ir.IntType(bits), vector.count)

    def all_of(value: float, kind: Any = vector) -> Any:
        return kind([value] * vector.count)

    rounder = all_of(1.5 * 2.0**mantissa)  # Adding it leaves the nearest integer in the low bits.
    shifted = call(builder, "fmuladd", x, all_of(1 / math.log(2)), rounder)
    rest = call(builder, "fmuladd", builder.fsub(shifted, rounder), all_of(-math.log(2)), x)
    series = all_of(1 / math.factorial(degree))
    for power in reversed(range(degree)):
        series = call(builder, "fmuladd", series, rest, all_of(1 / math.factorial(power)))
    exponent = builder.shl(builder.bitcast(shifted, whole), all_of(mantissa, whole))
    result = builder.bitcast(builder.add(builder.bitcast(series, whole), exponent), vector)
    return choice(">")(builder, x, all_of(floor), result, all_of(0.0))


def _adding_gap(add: Emit) -> Emit:
    # A register at a time. Whole, wide gaps would not fit AVX2's registers beside the sums.
    def emit(builder: Any, *operands: Any) -> Any:
        parts = []
        for first in range(0, operands[0].type.count, _IN_REGISTER):
            places = range(first, first + _IN_REGISTER)
            total, left, right = (pick(builder, places, one) for one in operands)
            parts.append(add(builder, total, builder.fsub(left, right)))
        while len(parts) > 1:
            both = range(2 * parts[0].type.count)
            parts = [pick(builder, both, *parts[at : at + 2]) for at in range(0, len(parts), 2)]
        return parts[0]

    return emit


def _of_one(emit: Emit) -> Callable[[Lanes], Lanes]:
    return intrinsic(lambda _, a: lanewise(emit, a))  # type: ignore[no-any-return]


def _of_two(emit: Emit) -> Callable[[Lanes, Lanes], Lanes]:
    return intrinsic(lambda _, a, b: lanewise(emit, a, b))  # type: ignore[no-any-return]


def _of_three(emit: Emit) -> Callable[[Lanes, Lanes, Lanes], Lanes]:
    return intrinsic(lambda _, a, b, c: lanewise(emit, a, b, c))  # type: ignore[no-any-return]


def _of_four(emit: Emit) -> Callable[[Lanes, Lanes, Lanes, Lanes], Lanes]:
    return intrinsic(lambda _, a, b, c, d: lanewise(emit, a, b, c, d))  # type: ignore[no-any-return]


exp = _of_one(_exp)
"""For x up to 80."""
sqrt = _of_one(_named("sqrt"))
absolute = _of_one(_named("fabs"))
multiply_add = _of_three(_named("fmuladd"))
plus_gap = _of_three(
    _adding_gap(lambda builder, total, gap: builder.fadd(total, call(builder, "fabs", gap)))
)
"""The first, plus how far the other two are apart."""
plus_squared_gap = _of_three(
    _adding_gap(lambda builder, total, gap: call(builder, "fmuladd", gap, gap, total))
)
if_greater = _of_four(choice(">"))
if_equal = _of_four(choice("=="))
larger = _of_two(choose_larger)
"""The second where either is NaN. Stored over an operand it becomes a masked store, slow on AMD."""
maximum = _of_two(_named("maxnum", fastmath=_NO_NAN))
"""Of lanes that hold no NaN. It never becomes a masked store."""
minimum = _of_two(_named("minnum", fastmath=_NO_NAN))
