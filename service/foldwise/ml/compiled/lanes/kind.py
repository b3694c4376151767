"""How numba knows lanes, and the pieces from which operations on them are written."""

from collections.abc import Callable, Sequence
from typing import Any

from numba.core import cgutils, types
from numba.extending import models, register_model

ir = cgutils.ir  # llvmlite's, in the version that numba chose.

LANE_BYTES = 64
SINGLES, DOUBLES = LANE_BYTES // 4, LANE_BYTES // 8
Lanes = Any
Emit = Callable[..., Any]
"""From LLVM's builder and some operands to the result."""


class LanesType(types.Type):
    """LANE_BYTES of floats, unless a count is given."""

    def __init__(self, dtype: Any, count: int | None = None) -> None:
        self.dtype, self.count = dtype, count or LANE_BYTES * 8 // dtype.bitwidth
        super().__init__(f"Lanes({dtype}, {self.count})")


@register_model(LanesType)
class _LanesModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: LanesType) -> None:
        element = manager.lookup(kind.dtype).get_value_type()
        super().__init__(manager, kind, ir.VectorType(element, kind.count))


def spread(context: Any, builder: Any, value: Any, given: Any, kind: Any) -> Any:
    """A plain number stands for itself in every lane."""
    if isinstance(given, LanesType):
        return value
    number = context.cast(builder, value, given, kind.dtype)
    first = builder.insert_element(context.get_value_type(kind)(None), number, ir.IntType(32)(0))
    return pick(builder, [0] * kind.count, first)


def pick(builder: Any, places: Sequence[int], *sources: Any) -> Any:
    """Some lanes of one value, or of two that are laid end to end."""
    chosen = ir.VectorType(ir.IntType(32), len(places))(list(places))
    return builder.shuffle_vector(sources[0], sources[-1], chosen)


def call(builder: Any, name: str, *operands: Any, **flags: Any) -> Any:
    """One of LLVM's functions that work lane by lane."""
    vector = operands[0].type
    full_name = f"llvm.{name}.v{vector.count}{vector.element.intrinsic_name}"
    signature = ir.FunctionType(vector, [vector] * len(operands))
    function = cgutils.get_or_insert_function(builder.module, signature, full_name)
    return builder.call(function, operands, **flags)


def kind_among(*given: Any) -> LanesType | None:
    return next((one for one in given if isinstance(one, LanesType)), None)


def lanewise(emit: Emit, *given: Any, result: Any = None) -> Any:
    """The signature and the code of an operation, if any of its operands is lanes."""
    kind = kind_among(*given)

    def generate(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        pairs = zip(values, given, strict=True)
        return emit(builder, *(spread(context, builder, *pair, kind) for pair in pairs))

    return None if kind is None else ((result or kind)(*given), generate)
