"""Counting a node's rows by class, and by level and class. Nothing is sorted.

Indices are cast to unsigned, which spares numba's test for a negative index.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from foldwise.ml.compiled.jit import lowest_bit, step
from foldwise.ml.compiled.layout import Records, Tally

ONE = np.uint64(1)


@step
def count_classes(members: Records, tally: Tally) -> tuple[int, int]:
    """Give each class present a slot and a total. Returns the number of slots, and the size."""
    n_slots = 0
    for index in range(len(members)):
        label = members[index].label
        tally.label[np.uint64(n_slots)] = label
        n_slots += tally.label_total[label] == 0
        tally.label_total[label] += members[index].weight
    size = 0
    for slot in range(n_slots):
        label = tally.label[slot]
        tally.slot[label] = slot
        tally.total[slot] = tally.label_total[label]
        tally.label_total[label] = 0
        size += tally.total[slot]
    return n_slots, size


@step
def count_levels(
    members: Records, ranks: NDArray[Any], n_levels: int, n_slots: int, tally: Tally
) -> int:
    """Fill `tally.cells`, and list the levels present in order. Returns how many they are."""
    if n_levels <= 64:
        word = np.uint64(0)
        for index in range(len(members)):
            word |= ONE << _add(members[index], ranks, n_slots, tally)
        return _list_bits(word, 0, tally, 0)
    if n_levels <= len(members):
        for index in range(len(members)):
            _add(members[index], ranks, n_slots, tally)
        return _list_filled(n_levels, n_slots, tally)
    for index in range(len(members)):
        level = _add(members[index], ranks, n_slots, tally)
        word_index = level >> np.uint64(6)
        tally.seen[word_index] |= ONE << (level & np.uint64(63))
        tally.seen_words[word_index >> np.uint64(6)] |= ONE << (word_index & np.uint64(63))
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
def _add(member: Any, ranks: NDArray[Any], n_slots: int, tally: Tally) -> np.uint64:
    level = np.uint64(ranks[member.row])
    tally.cells[cell(level, tally.slot[member.label], n_slots)] += member.weight
    return level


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
