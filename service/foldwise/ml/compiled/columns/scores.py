"""Impurities and Fisher scores of every feature. A missing cell is a value of its own.

Rows come sorted by class, so that one count for each level is all the space that is needed.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from foldwise.ml.compiled.jit import kernel, step
from foldwise.ml.compiled.layout import Floats, Integers, Ranked


class ByClass(NamedTuple):
    """Class c has `rows[starts[c]:starts[c + 1]]`. None is empty."""

    rows: Integers
    starts: Integers


@kernel
def bin_impurities(
    ranked: Ranked, classes: ByClass, n_bins: int, by_entropy: bool, space: Integers, out: Floats
) -> None:
    """Over a feature's categories or quantile bins. space: (3, levels) of zeros."""
    sizes, bin_of, counts = space[0], space[1], space[2]
    for feature in range(len(out)):
        ranks, n_levels = ranked.ranks[feature], _count_levels(ranked, feature, classes, sizes)
        most = n_levels if ranked.is_categorical[feature] else n_bins
        _merge_into_bins(sizes[:n_levels], most, bin_of)
        total = 0.0
        for label in range(len(classes.starts) - 1):
            own = classes.rows[classes.starts[label] : classes.starts[label + 1]]
            for row in own:
                counts[np.uint64(bin_of[ranks[np.uint64(row)]])] += 1
            for row in own:
                place = np.uint64(bin_of[ranks[np.uint64(row)]])
                if counts[place]:
                    share = counts[place] / sizes[place]
                    total += counts[place] * (-np.log2(share) if by_entropy else 1 - share)
                    counts[place] = 0
        out[feature] = total / len(classes.rows)


@kernel
def cut_impurities(
    ranked: Ranked, classes: ByClass, by_entropy: bool, space: Integers, out: Floats
) -> None:
    """Replace each numeric feature's by that of its best threshold. space: (4, rows + levels)."""
    ends, labels, left, right = space[0], space[1], space[2], space[3]
    n_rows, n_classes = len(classes.rows), len(classes.starts) - 1
    for feature in range(len(out)):
        if ranked.is_categorical[feature]:
            continue
        n_levels = _sort_labels(ranked, feature, classes, ends, labels)
        n_missing = ends[0]
        apart = _side(
            _tally(labels[:n_missing], left[:n_classes], by_entropy), n_missing, by_entropy
        )
        below, above = 0.0, _tally(labels[n_missing:n_rows], right[:n_classes], by_entropy)
        _tally(labels[:0], left[:n_classes], by_entropy)
        least = _side(above, n_rows - n_missing, by_entropy)
        for level in range(1, n_levels):
            for label in labels[ends[level - 1] : ends[level]]:
                below += _term(left[label] + 1, by_entropy) - _term(left[label], by_entropy)
                above += _term(right[label] - 1, by_entropy) - _term(right[label], by_entropy)
                left[label] += 1
                right[label] -= 1
            lower = _side(below, ends[level] - n_missing, by_entropy)
            least = min(least, lower + _side(above, n_rows - ends[level], by_entropy))
        out[feature] = max(apart + least, 0.0) / n_rows


@kernel
def fisher_scores(
    ranked: Ranked, classes: ByClass, space: Integers, sums: Floats, out: Floats
) -> None:
    """space: (2, levels) of zeros; sums: (levels,). Infinite where no class varies within."""
    for feature in range(len(out)):
        n_levels = _count_levels(ranked, feature, classes, space[0])
        ranks, sizes = ranked.ranks[feature], space[0][:n_levels]
        if ranked.is_categorical[feature]:
            out[feature] = _best_indicator(ranks, classes, sizes, space[1], sums)
        else:
            values = ranked.level_value[ranked.level_start[feature] :]
            out[feature] = _numeric_fisher(ranks, classes, sizes, values, sums)


@step
def _best_indicator(
    ranks: NDArray[Any], classes: ByClass, sizes: Integers, counts: Integers, squares: Floats
) -> float:
    for level in range(len(sizes)):
        squares[level] = 0
    for label in range(len(classes.starts) - 1):
        own = classes.rows[classes.starts[label] : classes.starts[label + 1]]
        for row in own:
            counts[ranks[np.uint64(row)]] += 1
        for row in own:
            level = ranks[np.uint64(row)]
            squares[level] += counts[level] ** 2 / len(own)
            counts[level] = 0
    best = 0.0
    for level, size in enumerate(sizes):
        best = max(
            best, _ratio(squares[level] - size**2 / len(classes.rows), size - squares[level])
        )
    return best


@step
def _numeric_fisher(
    ranks: NDArray[Any], classes: ByClass, sizes: Integers, values: Floats, centred: Floats
) -> float:
    # A missing cell stands at the mean, so a column cannot shine on a few rows.
    low, high, mean = np.inf, -np.inf, 0.0
    for level in range(1, len(sizes)):
        if sizes[level]:
            low, high = min(low, values[level] / 2), values[level] / 2
    if not low < high:
        return 0.0
    for level in range(1, len(sizes)):
        centred[level] = (values[level] / 2 - low) / (high - low) if sizes[level] else 0.0
        mean += centred[level] * sizes[level] / (len(classes.rows) - sizes[0])
    centred[0] = mean
    between = within = 0.0
    for label in range(len(classes.starts) - 1):
        own = classes.rows[classes.starts[label] : classes.starts[label + 1]]
        first, total, squares = centred[ranks[own[0]]], 0.0, 0.0
        for row in own:
            offset = centred[ranks[np.uint64(row)]] - first
            total, squares = total + offset, squares + offset * offset
        between += len(own) * (first + total / len(own) - mean) ** 2
        within += squares - total * total / len(own)
    return _ratio(between, within)


@step
def _ratio(between: float, within: float) -> float:
    return 0.0 if between <= 0 else between / within if within > 0 else np.inf


@step
def _count_levels(ranked: Ranked, feature: int, classes: ByClass, sizes: Integers) -> int:
    n_levels = int(ranked.level_start[feature + 1] - ranked.level_start[feature])
    for level in range(n_levels):
        sizes[level] = 0
    ranks = ranked.ranks[feature]
    for row in classes.rows:
        sizes[ranks[np.uint64(row)]] += 1
    return n_levels


@step
def _merge_into_bins(sizes: Integers, most: int, bin_of: Integers) -> None:
    """`sizes` becomes the bins'. Equal values share the bin in which their middle falls."""
    n_known = n_distinct = 0
    for size in sizes[1:]:
        n_known, n_distinct = n_known + size, n_distinct + (size > 0)
    below, last, place = 0, -1, 0
    for level in range(1, len(sizes)):
        size, sizes[level] = sizes[level], 0
        if size:
            own = level if n_distinct <= most else (2 * below + size) * most // (2 * n_known)
            below, last, place = below + size, own, place + (own != last)
            sizes[place] += size
        bin_of[level] = place


@step
def _sort_labels(
    ranked: Ranked, feature: int, classes: ByClass, ends: Integers, labels: Integers
) -> int:
    """Put the rows' labels in the order of their levels, each of which stops at its `ends`."""
    n_levels, start = _count_levels(ranked, feature, classes, ends), 0
    for level in range(n_levels):
        ends[level], start = start, start + ends[level]
    for label in range(len(classes.starts) - 1):
        for row in classes.rows[classes.starts[label] : classes.starts[label + 1]]:
            level = ranked.ranks[feature, row]
            labels[ends[level]] = label
            ends[level] += 1
    return n_levels


@step
def _tally(labels: Integers, counts: Integers, by_entropy: bool) -> float:
    """Count them, and give the sum of the counts' terms."""
    for label in range(len(counts)):
        counts[label] = 0
    for label in labels:
        counts[label] += 1
    total = 0.0
    for count in counts:
        total += _term(count, by_entropy)
    return total


@step
def _term(count: int, by_entropy: bool) -> float:
    return float(count * np.log2(max(count, 1)) if by_entropy else count * count)


@step
def _side(terms: float, size: int, by_entropy: bool) -> float:
    """A branch's impurity times its size."""
    return _term(size, True) - terms if by_entropy else size - terms / max(size, 1)
