"""Choosing the working set: the free members of the last one, and the worst offenders."""

import numpy as np
from numpy.typing import NDArray

from foldwise.ml.compiled.jit import kernel, pasted, step
from foldwise.ml.compiled.kernels.state import Dual, Working
from foldwise.ml.compiled.layout import Floats, Integers

FEWEST_NEW = 32
"""That join from each side in a round."""


@step
def room_to_move(dual: Dual, member: int, direction: float) -> float:
    """How far a coefficient may rise (1) or fall (-1)."""
    end = dual.limits[member] if dual.signs[member] == direction else 0.0
    return end - direction * dual.coefficients[member]  # type: ignore[no-any-return]


@step
def is_free(dual: Dual, member: int) -> bool:
    return 0 < abs(dual.coefficients[member]) < dual.limits[member]  # type: ignore[no-any-return]


@kernel
def extreme_slopes(dual: Dual, n_members: int) -> tuple[float, float]:
    """The steepest of those that may rise, and the least steep of those that may fall."""
    highest, lowest = -np.inf, np.inf
    for member in range(n_members):
        slope = dual.slopes[member]
        if slope > highest and room_to_move(dual, member, 1.0) > 0:
            highest = slope
        if slope < lowest and room_to_move(dual, member, -1.0) > 0:
            lowest = slope
    return highest, lowest


@step
def _replace_least(keys: Floats, items: Integers, key: float, item: int) -> None:
    """In a heap whose root is its least key."""
    at = 0
    while 2 * at + 1 < len(items):
        left, right = 2 * at + 1, min(2 * at + 2, len(items) - 1)
        child = left + (keys[right] < keys[left])
        if keys[child] >= key:
            break
        keys[at], items[at] = keys[child], items[child]
        at = child
    keys[at], items[at] = key, item


@pasted
def _add_steepest(
    dual: Dual, n_members: int, direction: float, wanted: int, work: Working, size: int
) -> int:
    keys, items = work.keys, work.chosen[size : size + wanted]
    for at in range(wanted):
        keys[at], items[at] = -np.inf, -1
    for member in range(n_members):
        key = direction * dual.slopes[member]
        may_join = (room_to_move(dual, member, direction) > 0) & ~work.is_chosen[member]
        if (key > keys[0]) & may_join:
            _replace_least(keys, items, key, member)
    for member in items:
        if member >= 0:
            work.chosen[size], work.is_chosen[member] = member, True
            size += 1
    return size


@step
def _list_in_order(is_chosen: NDArray[np.bool_], n_members: int, chosen: Integers) -> None:
    size = 0
    for member in range(n_members):
        if is_chosen[member]:
            chosen[size] = member
            size += 1


@pasted
def choose_working_set(dual: Dual, n_members: int, work: Working, size: int) -> int:
    """Replace a set of `size`, and give the new size. Those longest in it leave first."""
    n_free = n_kept = 0
    for member in work.chosen[:size]:
        n_free += is_free(dual, member)
    n_new = min(max(FEWEST_NEW, n_members // 48, n_free // 4), len(work.chosen) // 4)
    n_leaving, n_seen = n_free + 2 * n_new - len(work.chosen), 0
    for member in work.chosen[:size]:
        n_seen += is_free(dual, member)
        work.is_chosen[member] = is_free(dual, member) and n_seen > n_leaving
        work.chosen[n_kept] = member
        n_kept += work.is_chosen[member]
    for direction in (1.0, -1.0):
        n_kept = _add_steepest(dual, n_members, direction, n_new, work, n_kept)
    if n_leaving <= 0:  # Ages do not matter yet, and cached rows are read faster in order.
        _list_in_order(work.is_chosen, n_members, work.chosen)
    return n_kept
