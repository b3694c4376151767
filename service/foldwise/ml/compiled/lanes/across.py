"""Operations that combine or move the lanes of a value."""

from collections.abc import Callable
from typing import Any

from numba.core import types
from numba.extending import intrinsic

from foldwise.ml.compiled.lanes.arithmetic import choice, choose_larger
from foldwise.ml.compiled.lanes.kind import Emit, Lanes, LanesType, ir, lanewise, pick


def _halves(builder: Any, lanes: Any) -> list[Any]:
    half = lanes.type.count // 2
    return [pick(builder, range(at, at + half), lanes) for at in (0, half)]


def _reduction(combine: Emit) -> Callable[[Lanes], float]:
    def emit(builder: Any, lanes: Any) -> Any:
        while lanes.type.count > 1:
            lanes = combine(builder, *_halves(builder, lanes))
        return builder.extract_element(lanes, ir.IntType(32)(0))

    return intrinsic(lambda _, a: lanewise(emit, a, result=a.dtype))  # type: ignore[no-any-return]


def _widen(_typing: Any, lanes: Any) -> Any:
    wide = LanesType(types.float64, lanes.count // 2)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vector = context.get_value_type(wide)
        doubles = [builder.fpext(half, vector) for half in _halves(builder, values[0])]
        return context.make_tuple(builder, signature.return_type, doubles)

    return types.containers.UniTuple(wide, 2)(lanes), generate


def _shifted(builder: Any, left: Any, right: Any) -> Any:
    return pick(builder, range(left.type.count - 1, 2 * left.type.count - 1), left, right)


def _at_most(builder: Any, left: Any, right: Any) -> Any:
    bits = builder.bitcast(builder.fcmp_ordered("<=", left, right), ir.IntType(left.type.count))
    return builder.zext(bits, ir.IntType(64))


total = _reduction(ir.IRBuilder.fadd)
largest = _reduction(choose_larger)
smallest = _reduction(lambda builder, a, b: choice("<")(builder, a, b, a, b))
widen: Callable[[Lanes], tuple[Lanes, Lanes]] = intrinsic(_widen)
"""Each half of float32 lanes, as float64."""
shifted: Callable[[Lanes, Lanes], Lanes] = intrinsic(lambda _, a, b: lanewise(_shifted, a, b))
"""The last lane of the left, and then all but the last of the right."""
at_most: Callable[[Lanes, Lanes], Any] = intrinsic(
    lambda _, a, b: lanewise(_at_most, a, b, result=types.uint64)
)
"""A bit for each lane in which the left is at most the right."""
