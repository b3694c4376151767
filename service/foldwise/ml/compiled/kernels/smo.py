"""Sequential minimal optimisation of the working set, with second-order selection.

The method is that of Fan, Chen and Lin (2005). Slopes are float32 here, and are thrown away after.
"""

import numpy as np

from foldwise.ml.compiled.jit import kernel, pasted, step
from foldwise.ml.compiled.kernels.choose import room_to_move
from foldwise.ml.compiled.kernels.state import NO_SLOT, Cache, Dual, Points, Working
from foldwise.ml.compiled.kernels.values import (
    BLOCK,
    Curve,
    bend_all,
    four_from,
    lay_panels,
    measure_four,
)
from foldwise.ml.compiled.lanes.across import largest
from foldwise.ml.compiled.lanes.arithmetic import if_equal, if_greater, larger, multiply_add
from foldwise.ml.compiled.lanes.kind import SINGLES, Lanes
from foldwise.ml.compiled.lanes.memory import fill, load, store

FLATTEST = 1e-30
"""Stands for a curvature that is not positive, as between copies of a row or under a sigmoid."""
STEPS_PER_MEMBER = 100


@step
def whole_lanes(count: int) -> int:
    return (count + SINGLES - 1) // SINGLES * SINGLES


@step
def _set_bars(dual: Dual, work: Working, at: int) -> None:
    work.rise_bar[at] = 0.0 if room_to_move(dual, work.chosen[at], 1.0) > 0 else np.inf
    work.fall_bar[at] = 0.0 if room_to_move(dual, work.chosen[at], -1.0) > 0 else np.inf


@pasted
def _take_up(points: Points, dual: Dual, curve: Curve, work: Working, size: int) -> None:
    for at in range(size):
        member = work.chosen[at]
        work.rows[at], work.before[at] = dual.members[member], dual.coefficients[member]
        work.slopes[at], work.is_known[at] = dual.slopes[member], False
        work.diagonal[at] = points.own_measure[dual.members[member]]
        _set_bars(dual, work, at)
    for at in range(size, whole_lanes(size)):
        work.slopes[at] = work.diagonal[at] = 0.0
        work.rise_bar[at] = work.fall_bar[at] = np.inf
    bend_all(work.diagonal, size, curve, work.diagonal)
    lay_panels(points.packed, work.rows[:size], work.panels)


@kernel
def _learn_row(
    points: Points, curve: Curve, cache: Cache, n_members: int, work: Working, size: int, at: int
) -> None:
    """From the cache, or else measured, with three beside it that cost nothing more."""
    stride, slot = whole_lanes(size), cache.slot_of[work.chosen[at]]
    first, count = (at // BLOCK * BLOCK, BLOCK) if slot == NO_SLOT else (at, 1)
    into = work.kernel[first * stride :]
    if slot == NO_SLOT:
        rows, panels = four_from(work.rows, first, size), work.panels[: stride // SINGLES]
        measure_four(points.packed, rows, points.n_numbers, curve[0], panels, into, stride)
    else:
        measures = cache.rows[slot * whole_lanes(n_members) :]
        for other in range(size):
            into[other] = measures[np.uint64(work.chosen[other])]
        for other in range(size, stride):
            into[other] = 0.0
    bend_all(into, count * stride, curve, into)
    for row in range(first, first + count):
        work.is_known[row] = True


@step
def _place_of_largest(best: Lanes, places: Lanes) -> int:
    return int(largest(if_equal(best, largest(best), places, 0.0)))


@pasted
def _move_and_pick_riser(work: Working, stride: int, riser: int, faller: int, move: float) -> int:
    """Update the slopes after a move, and find the steepest that may rise."""
    best, places = fill(work.slopes, -np.inf), fill(work.slopes, 0.0)
    for at in range(0, stride, SINGLES):
        slopes = load(work.slopes, at)
        if move:
            pull = load(work.kernel, faller * stride + at) - load(work.kernel, riser * stride + at)
            slopes = multiply_add(pull, move, slopes)
            store(work.slopes, at, slopes)
        slopes = slopes - load(work.rise_bar, at)
        places = if_greater(slopes, best, load(work.places, at), places)
        best = larger(slopes, best)
    return _place_of_largest(best, places)


@step
def _pick_faller(work: Working, stride: int, riser: int) -> tuple[int, float]:
    """The partner with which the objective gains most, and the working set's gap."""
    best = places = gap = fill(work.slopes, 0.0)
    slope, own = work.slopes[riser] - work.rise_bar[riser], work.diagonal[riser]
    for at in range(0, stride, SINGLES):
        lead = larger(slope - (load(work.slopes, at) + load(work.fall_bar, at)), 0.0)
        between = load(work.kernel, riser * stride + at)
        curvature = multiply_add(between, -2.0, load(work.diagonal, at) + own)
        gain = lead * lead / larger(curvature, FLATTEST)
        places = if_greater(gain, best, load(work.places, at), places)
        best, gap = larger(gain, best), larger(lead, gap)
    return _place_of_largest(best, places), largest(gap)


@step
def _shift(dual: Dual, work: Working, at: int, direction: float, move: float) -> None:
    member = work.chosen[at]
    if move < room_to_move(dual, member, direction) * (1 - 1e-12):
        dual.coefficients[member] += direction * move
    else:  # Exactly on the bound, or rounding would leave it free.
        is_outward = dual.signs[member] == direction
        dual.coefficients[member] = direction * dual.limits[member] if is_outward else 0.0
    _set_bars(dual, work, at)


@step
def _move_pair(dual: Dual, work: Working, stride: int, riser: int, faller: int) -> float:
    between = np.float64(work.kernel[riser * stride + faller])
    curvature = (work.diagonal[riser] - between) + (work.diagonal[faller] - between)
    move: float = min(
        (work.slopes[riser] - work.slopes[faller]) / max(curvature, FLATTEST),
        room_to_move(dual, work.chosen[riser], 1.0),
        room_to_move(dual, work.chosen[faller], -1.0),
    )
    _shift(dual, work, riser, 1.0, move)
    _shift(dual, work, faller, -1.0, move)
    return move


@pasted
def optimise(
    points: Points,
    dual: Dual,
    curve: Curve,
    cache: Cache,
    n_members: int,
    work: Working,
    size: int,
    wanted_gap: float,
) -> int:
    """Move the working set's coefficients, and give the number of steps taken."""
    _take_up(points, dual, curve, work, size)
    stride, move = whole_lanes(size), 0.0
    riser = faller = size  # None yet.
    for n_steps in range(STEPS_PER_MEMBER * size):
        riser = _move_and_pick_riser(work, stride, riser, faller, move)
        if not work.is_known[riser]:
            _learn_row(points, curve, cache, n_members, work, size, riser)
        faller, gap = _pick_faller(work, stride, riser)
        if gap < wanted_gap:
            return n_steps
        if not work.is_known[faller]:
            _learn_row(points, curve, cache, n_members, work, size, faller)
        move = _move_pair(dual, work, stride, riser, faller)
    return STEPS_PER_MEMBER * size
