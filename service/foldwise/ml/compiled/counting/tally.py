"""Counting a node's rows by class, and by level and class. Nothing is sorted.

Indices are cast to unsigned, which spares numba's test for a negative index.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from foldwise.ml.compiled.counting.layout import Tally
from foldwise.ml.compiled.jit import lowest_bit, step
from foldwise.ml.compiled.layout import Records

ONE = np.uint64(1)


@step
def count_classes(members: Records, tally: Tally) -> tuple[int, int]:
    """Give each class present a slot and a total. Returns the number of slots, and the size."""
    size = label_sum = 0
    if len(tally.label_total) == 2:  # Sums in registers do not wait on each other's stores.
        for index in range(len(members)):
            size += members[index].weight
            label_sum += members[index].weight * members[index].label
        tally.label_total[0], tally.label_total[1] = size - label_sum, label_sum
    else:
        for index in range(len(members)):
            size += members[index].weight
            tally.label_total[members[index].label] += members[index].weight
    n_slots = 0
    for label in range(len(tally.label_total)):
        total, tally.label_total[label] = tally.label_total[label], 0
        tally.slot[label] = n_slots
        tally.label[np.uint64(n_slots)], tally.total[np.uint64(n_slots)] = label, total
        n_slots += total > 0
    return n_slots, size


@step
def count_levels(
    members: Records, ranks: NDArray[Any], n_levels: int, n_slots: int, tally: Tally
) -> int:
    """Fill `tally.cells`, and list the levels present in order. Returns how many they are."""
    if n_levels <= 64:
        return _list_bits(_add_members(members, ranks, n_slots, tally, False), 0, tally, 0)
    if n_levels <= len(members):
        _add_members(members, ranks, n_slots, tally, False)
        return _list_filled(n_levels, n_slots, tally)
    _add_members(members, ranks, n_slots, tally, True)
    return _list_seen(n_levels, tally)


@step
def cell(level: Any, slot: Any, n_slots: int) -> np.uint64:
    """Where `tally.cells` counts a level and a slot."""
    return np.uint64(level) * np.uint64(n_slots) + np.uint64(slot)


@step
def clear_levels(n_present: int, n_slots: int, tally: Tally) -> None:
    """Zero what `count_levels` filled."""
    # With slots outermost the compiler does not call memset for each level's few bytes.
    for slot in range(n_slots):
        for index in range(n_present):
            tally.cells[cell(tally.levels[index], slot, n_slots)] = 0


@step
def _add_members(
    members: Records, ranks: NDArray[Any], n_slots: int, tally: Tally, marks_seen: bool
) -> np.uint64:
    """Returns a bit for each level met, which serves a column of up to 64 levels."""
    # Four are looked up before any is written. One at a time, each look-up can be held up until
    # the address of the write before it is known, which measures twice as slow.
    word = np.uint64(0)
    n_in_fours = len(members) & ~3
    for index in range(0, n_in_fours, 4):
        at = np.uint64(index)
        first = _look_up(members[at], ranks, tally)
        second = _look_up(members[at + ONE], ranks, tally)
        third = _look_up(members[at + np.uint64(2)], ranks, tally)
        fourth = _look_up(members[at + np.uint64(3)], ranks, tally)
        word |= _add(first, n_slots, tally, marks_seen) | _add(second, n_slots, tally, marks_seen)
        word |= _add(third, n_slots, tally, marks_seen) | _add(fourth, n_slots, tally, marks_seen)
    for index in range(n_in_fours, len(members)):
        word |= _add(_look_up(members[np.uint64(index)], ranks, tally), n_slots, tally, marks_seen)
    return word


@step
def _look_up(member: Any, ranks: NDArray[Any], tally: Tally) -> tuple[Any, Any, Any]:
    return np.uint64(ranks[member.row]), tally.slot[member.label], member.weight


@step
def _add(found: tuple[Any, Any, Any], n_slots: int, tally: Tally, marks_seen: bool) -> np.uint64:
    level, slot, weight = found
    tally.cells[cell(level, slot, n_slots)] += weight
    bit: np.uint64 = ONE << (level & np.uint64(63))
    if marks_seen:
        word_index = level >> np.uint64(6)
        tally.seen[word_index] |= bit
        tally.seen_words[word_index >> np.uint64(6)] |= ONE << (word_index & np.uint64(63))
    return bit


@step
def _list_bits(word: np.uint64, first_level: int, tally: Tally, n_listed: int) -> int:
    while word:
        tally.levels[np.uint64(n_listed)] = first_level + lowest_bit(word)
        n_listed += 1
        word &= word - ONE
    return n_listed


@step
def _list_filled(n_levels: int, n_slots: int, tally: Tally) -> int:
    n_listed = 0
    for level in range(n_levels):
        filled = 0
        for slot in range(n_slots):
            filled |= tally.cells[cell(level, slot, n_slots)]
        tally.levels[np.uint64(n_listed)] = level
        n_listed += filled != 0
    return n_listed


@step
def _list_seen(n_levels: int, tally: Tally) -> int:
    n_listed = 0
    for group in range((n_levels + 4095) >> 12):
        words = tally.seen_words[group]
        tally.seen_words[group] = 0
        while words:
            word_index = (group << 6) + lowest_bit(words)
            word = tally.seen[np.uint64(word_index)]
            tally.seen[np.uint64(word_index)] = 0
            n_listed = _list_bits(word, word_index << 6, tally, n_listed)
            words &= words - ONE
    return n_listed
