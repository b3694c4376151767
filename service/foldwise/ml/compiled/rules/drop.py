"""Choosing the conditions that a rule can do without."""

import numpy as np
from numpy.typing import NDArray

from foldwise.ml.compiled.counting.tally import ONE
from foldwise.ml.compiled.jit import kernel, step
from foldwise.ml.compiled.layout import Integers
from foldwise.ml.compiled.rules.layout import Bits

Flags = NDArray[np.bool_]

HELD_HITS, HELD_SIZE, HITS, SIZE = range(4)
N_COUNTS = 4


@kernel
def choose_drops(
    passing: Bits, own: Bits, holdout: Bits, cautious: bool, counts: Integers, kept: Flags
) -> None:
    """Clear `kept` for one condition after another, while precision does not fall.

    passing: (conditions, words); counts: (conditions + 1, N_COUNTS) of working space.
    """
    for _ in range(len(kept) - 1):
        _count_near_misses(passing, own, holdout, kept, counts)
        current = _precisions(counts[-1])
        choice, best = -1, (-1.0, -1.0)
        for condition in range(len(kept)):
            for column in range(N_COUNTS):
                counts[condition, column] += counts[-1, column]
            after = _precisions(counts[condition])
            harmless = after[0] >= current[0] and (after[1] >= current[1] or not cautious)
            if kept[condition] and harmless and after > best:
                choice, best = condition, after
        if choice < 0:
            return
        kept[choice] = False


@step
def _count_near_misses(
    passing: Bits, own: Bits, holdout: Bits, kept: Flags, counts: Integers
) -> None:
    """For each condition, the rows that fail it alone. Last, those that fail none."""
    counts[:] = 0
    for word in range(len(own)):
        fail_none, fail_one = ~np.uint64(0), np.uint64(0)
        for condition in range(len(kept)):
            if kept[condition]:
                passes = passing[condition, word]
                fail_one = (fail_one & passes) | (fail_none & ~passes)
                fail_none &= passes
        _add(fail_none, own[word], holdout[word], counts[-1])
        for condition in range(len(kept) if fail_one else 0):
            _add(fail_one & ~passing[condition, word], own[word], holdout[word], counts[condition])


@step
def _add(rows: np.uint64, own: np.uint64, holdout: np.uint64, counts: Integers) -> None:
    counts[HELD_HITS] += _count_bits(rows & holdout & own)
    counts[HELD_SIZE] += _count_bits(rows & holdout)
    counts[HITS] += _count_bits(rows & own)
    counts[SIZE] += _count_bits(rows)


@step
def _count_bits(word: np.uint64) -> int:
    count = 0
    while word:  # The compiler knows this loop, and makes it one instruction.
        word &= word - ONE
        count += 1
    return count


@step
def _precisions(counts: Integers) -> tuple[float, float]:
    """On the holdout, where covering nothing is no mistake; and Laplace's estimate on all rows."""
    on_holdout = counts[HELD_HITS] / counts[HELD_SIZE] if counts[HELD_SIZE] else 1.0
    return on_holdout, (counts[HITS] + 1) / (counts[SIZE] + 2)
