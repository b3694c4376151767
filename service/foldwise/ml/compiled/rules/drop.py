"""Choosing the conditions that a rule can do without."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from foldwise.ml.compiled.counting.tally import ONE
from foldwise.ml.compiled.jit import kernel, lowest_bit, step
from foldwise.ml.compiled.layout import Integers
from foldwise.ml.compiled.rules.layout import Bits

Flags = NDArray[np.bool_]

HELD_HITS, HELD_SIZE, HITS, SIZE = range(4)
N_COUNTS = 4


class Judged(NamedTuple):
    """The rows that a rule is judged on."""

    own: Bits  # Those of its class.
    holdout: Bits
    weights: NDArray[np.uint16]  # By row, or empty if each weighs 1.
    one: float  # The weight that counts as one row of evidence.


@kernel
def choose_drops(
    passing: Bits, judged: Judged, cautious: bool, counts: Integers, kept: Flags
) -> None:
    """Clear `kept` for one condition after another, while precision does not fall.

    passing: (conditions, words); counts: (conditions + 1, N_COUNTS) of working space.
    """
    for _ in range(len(kept) - 1):
        _count_near_misses(passing, judged, kept, counts)
        current = _precisions(counts[-1], judged.one)
        choice, best = -1, (-1.0, -1.0)
        for condition in range(len(kept)):
            for column in range(N_COUNTS):
                counts[condition, column] += counts[-1, column]
            after = _precisions(counts[condition], judged.one)
            harmless = after[0] >= current[0] and (after[1] >= current[1] or not cautious)
            if kept[condition] and harmless and after > best:
                choice, best = condition, after
        if choice < 0:
            return
        kept[choice] = False


@step
def _count_near_misses(passing: Bits, judged: Judged, kept: Flags, counts: Integers) -> None:
    """For each condition, the rows that fail it alone. Last, those that fail none."""
    counts[:] = 0
    for word in range(len(judged.own)):
        fail_none, fail_one = ~np.uint64(0), np.uint64(0)
        for condition in range(len(kept)):
            if kept[condition]:
                passes = passing[condition, word]
                fail_one = (fail_one & passes) | (fail_none & ~passes)
                fail_none &= passes
        _add(fail_none, word, judged, counts[-1])
        for condition in range(len(kept) if fail_one else 0):
            _add(fail_one & ~passing[condition, word], word, judged, counts[condition])


@step
def _add(rows: np.uint64, word: int, judged: Judged, counts: Integers) -> None:
    own, holdout = judged.own[word], judged.holdout[word]
    counts[HELD_HITS] += _weigh(rows & holdout & own, word, judged)
    counts[HELD_SIZE] += _weigh(rows & holdout, word, judged)
    counts[HITS] += _weigh(rows & own, word, judged)
    counts[SIZE] += _weigh(rows, word, judged)


@step
def _weigh(rows: np.uint64, word: int, judged: Judged) -> int:
    if len(judged.weights) == 0:
        return _count_bits(rows)
    total = 0
    while rows:
        total += judged.weights[np.uint64(word * 64 + lowest_bit(rows))]
        rows &= rows - ONE
    return total


@step
def _count_bits(word: np.uint64) -> int:
    count = 0
    while word:  # The compiler knows this loop, and makes it one instruction.
        word &= word - ONE
        count += 1
    return count


@step
def _precisions(counts: Integers, one: float) -> tuple[float, float]:
    """On the holdout, where covering nothing is no mistake; and Laplace's estimate on all rows."""
    on_holdout = counts[HELD_HITS] / counts[HELD_SIZE] if counts[HELD_SIZE] else 1.0
    return on_holdout, (counts[HITS] + one) / (counts[SIZE] + 2 * one)
