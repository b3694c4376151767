"""Bringing every member's slope up to date, in float64, after the working set has moved."""

from foldwise.ml.compiled.jit import kernel, pasted, step
from foldwise.ml.compiled.kernels.choose import is_free
from foldwise.ml.compiled.kernels.smo import whole_lanes
from foldwise.ml.compiled.kernels.state import NO_SLOT, Cache, Dual, Points, Singles, Working
from foldwise.ml.compiled.kernels.values import (
    BLOCK,
    Curve,
    bend,
    four_from,
    measure_four,
    panels_in_tile,
)
from foldwise.ml.compiled.lanes.across import widen
from foldwise.ml.compiled.lanes.arithmetic import multiply_add
from foldwise.ml.compiled.lanes.kind import DOUBLES, SINGLES
from foldwise.ml.compiled.lanes.memory import load, store
from foldwise.ml.compiled.layout import Floats, Integers


@kernel
def _pull(measures: Singles, count: int, curve: Curve, move: float, slopes: Floats) -> None:
    for at in range(0, count, SINGLES):
        first, second = widen(bend(load(measures, at), curve))
        store(slopes, at, multiply_add(first, -move, load(slopes, at)))
        store(slopes, at + DOUBLES, multiply_add(second, -move, load(slopes, at + DOUBLES)))


@step
def empty_cache(cache: Cache, n_members: int) -> None:
    cache.hand[0] = 0
    for member in range(n_members):
        cache.slot_of[member] = NO_SLOT


@step
def _admit(cache: Cache, n_slots: int, dual: Dual, work: Working, member: int) -> None:
    """Once the cache is full, a free member may replace one that is not being worked on."""
    is_full = cache.hand[0] >= n_slots
    if n_slots == 0 or (is_full and not is_free(dual, member)):
        return
    slot = cache.hand[0] % n_slots
    cache.hand[0] += 1
    if is_full:
        if work.is_chosen[cache.owners[slot]]:
            return
        cache.slot_of[cache.owners[slot]] = NO_SLOT
    cache.owners[slot], cache.slot_of[member] = member, slot


@pasted
def _pull_by_missing(
    points: Points,
    dual: Dual,
    curve: Curve,
    cache: Cache,
    stride: int,
    moved: Integers,
    moves: Floats,
) -> None:
    tile, members = panels_in_tile(dual.panels) * SINGLES, dual.members
    for start in range(0, stride, tile):
        count = min(tile, stride - start)
        panels = dual.panels[start // SINGLES : (start + count) // SINGLES]
        for first in range(0, len(moved), BLOCK):
            a, b, c, d = four_from(moved, first, len(moved))
            rows = members[a], members[b], members[c], members[d]
            measure_four(points.packed, rows, points.n_numbers, curve[0], panels, cache.tile, count)
            for at in range(first, min(first + BLOCK, len(moved))):
                measures, slot = cache.tile[(at - first) * count :], cache.slot_of[moved[at]]
                _pull(measures, count, curve, moves[at], dual.slopes[start:])
                for place in range(0, 0 if slot == NO_SLOT else count, SINGLES):
                    store(cache.rows, slot * stride + start + place, load(measures, place))


@pasted
def update_slopes(
    points: Points, dual: Dual, curve: Curve, cache: Cache, n_members: int, work: Working, size: int
) -> int:
    """Gives the number of members that moved."""
    stride = whole_lanes(n_members)
    n_slots = min(len(cache.rows) // stride, n_members)
    n_held = n_missing = 0
    for at, member in enumerate(work.chosen[:size]):
        move, slot = dual.coefficients[member] - work.before[at], cache.slot_of[member]
        if move and slot != NO_SLOT:
            _pull(cache.rows[slot * stride :], stride, curve, move, dual.slopes)
            n_held += 1
        elif move:
            _admit(cache, n_slots, dual, work, member)
            work.moved[n_missing], work.moves[n_missing] = member, move
            n_missing += 1
    _pull_by_missing(points, dual, curve, cache, stride, work.moved[:n_missing], work.moves)
    return n_held + n_missing
