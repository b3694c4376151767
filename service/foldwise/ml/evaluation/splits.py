"""Dividing rows into those that train and those that test."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from foldwise.contract.evaluation import Holdout, KFold
from foldwise.ml.compiled.evaluation.groups import deal_groups
from foldwise.ml.compiled.layout import Floats, Integers
from foldwise.ml.seeds import SPLITS, derive_seed


@dataclass(frozen=True)
class Split:
    """Some rows to test, and some to train on. Both are in order."""

    test: Integers
    find_train: Callable[[], Integers]  # On demand: kept for every split, they would be huge.
    repeat: int = 0

    @property
    def train(self) -> Integers:
        return self.find_train()


def holdout_test_size(method: Holdout, n_rows: int) -> int:
    """The rows that a holdout tests."""
    return n_rows - round(method.train_fraction * n_rows)


def random_splits(
    method: KFold | Holdout, labels: Integers, groups: Integers | None, seed: int
) -> list[Split]:
    """The splits of every repeat. Rows with one number in `groups` stay on one side."""
    strata = labels if method.stratify else np.zeros_like(labels)
    splits = []
    for repeat in range(method.repeats):
        random = np.random.default_rng(derive_seed(seed, SPLITS, repeat))
        if groups is None:
            parts = _deal_rows(method, strata, random)
        else:
            parts = _deal_groups(method, strata, groups, random)
        tested = splits_by_value(parts, repeat)
        splits += tested if isinstance(method, KFold) else tested[1:]
    return splits


def splits_by_value(values: Integers | Floats, repeat: int = 0) -> list[Split]:
    """One split for each distinct value, in order, that tests the rows which have it."""
    order = np.argsort(values, kind="stable")
    ordered = values[order]
    ends = [*(np.flatnonzero(ordered[1:] != ordered[:-1]) + 1).tolist(), len(values)]
    tests = (order[start:end] for start, end in itertools.pairwise([0, *ends]))
    return [Split(test, partial(_all_but, test, len(values)), repeat) for test in tests]


def bootstrap_splits(repeats: int, groups: Integers, seed: int) -> list[Split]:
    """Each repeat draws as many groups as there are, and tests the rest. It needs two or more."""
    seeds = [derive_seed(seed, SPLITS, repeat) for repeat in range(repeats)]
    return [
        Split(np.flatnonzero(_times_drawn(groups, own) == 0), partial(_drawn, groups, own), repeat)
        for repeat, own in enumerate(seeds)
    ]


def time_splits(times: Floats, n_folds: int, n_tested: int, gap: int) -> list[Split]:
    """Up to `n_folds` last stretches of about `n_tested` rows. No moment is on both sides."""
    order = np.argsort(times, kind="stable")
    firsts = np.r_[0, np.flatnonzero(np.diff(times[order])) + 1]

    def first_of_moment(places: Integers) -> Integers:
        return np.asarray(firsts[firsts.searchsorted(np.maximum(places, 0), side="right") - 1])

    usable = firsts[first_of_moment(firsts - gap) > 0]
    n_folds = min(n_folds, len(usable))
    wanted = len(times) - max(n_tested, 1) * np.arange(n_folds, 0, -1)
    # Each fold starts at its own usable moment, however lopsided the moments are.
    turn = np.arange(n_folds)
    lead = np.maximum.accumulate(usable.searchsorted(wanted, side="right") - 1 - turn)
    starts = usable[np.clip(lead, 0, len(usable) - n_folds) + turn]
    return [
        Split(np.sort(test), partial(np.sort, order[:known]))
        for test, known in zip(
            np.split(order, starts)[1:], first_of_moment(starts - gap), strict=True
        )
    ]


def _all_but(test: Integers, n_rows: int) -> Integers:
    is_train = np.ones(n_rows, np.bool_)
    is_train[test] = False
    return np.flatnonzero(is_train)


def _times_drawn(groups: Integers, seed: int) -> Integers:
    random, n_groups = np.random.default_rng(seed), int(groups.max()) + 1
    while (counts := np.bincount(random.integers(n_groups, size=n_groups), None, n_groups)).all():
        pass  # Nothing would be left to test.
    return counts[groups]


def _drawn(groups: Integers, seed: int) -> Integers:
    return np.repeat(np.arange(len(groups)), _times_drawn(groups, seed))


def _deal_rows(method: KFold | Holdout, strata: Integers, random: np.random.Generator) -> Integers:
    # Lined up by class and dealt in turn, each part gets its share of each class to within a row.
    n_rows = len(strata)
    shuffled = random.permutation(n_rows)
    order = shuffled[np.argsort(strata[shuffled].astype(np.uint16), kind="stable")]
    dealt: NDArray[Any]
    if isinstance(method, KFold):
        dealt = np.arange(n_rows) % method.folds
    else:
        sizes = np.bincount(strata)
        n_tested = _share_out(holdout_test_size(method, n_rows), sizes, random)
        dealt = np.arange(n_rows) < np.repeat(np.cumsum(sizes) - sizes + n_tested, sizes)
    parts = np.empty(
        n_rows, np.min_scalar_type(int(dealt.max()))
    )  # Small integers sort in one pass.
    parts[order] = dealt
    return parts


def _share_out(n_tested: int, sizes: Integers, random: np.random.Generator) -> Integers:
    """Each class's test rows: its share rounded at random, with a row left on either side."""
    ends = (np.cumsum(sizes) * n_tested + random.integers(sizes.sum())) // sizes.sum()
    fair = np.diff(ends, prepend=0)
    least, most = np.where(sizes > 1, 1, 0), np.maximum(sizes - 1, 0)
    bounded = np.clip(fair, least, most)
    largest = sizes.argmax()
    evened = bounded[largest] + n_tested - bounded.sum()
    bounded[largest] = np.clip(evened, least[largest], most[largest])
    return np.asarray(bounded if bounded.any() else fair)


def _deal_groups(
    method: KFold | Holdout, strata: Integers, groups: Integers, random: np.random.Generator
) -> Integers:
    sizes, totals = np.bincount(groups), np.bincount(strata)
    # The largest go first, so that the small ones can even things out.
    shuffled = random.permutation(len(sizes))
    # Only roughly, or groups of different sizes would be split alike by every seed and repeat.
    roughly = sizes[shuffled] * random.uniform(0.25, 1, len(sizes))
    turns = np.empty(len(sizes), np.int64)
    turns[shuffled[np.argsort(-roughly, kind="stable")]] = np.arange(len(sizes))
    cells, counts = np.unique(turns[groups] * len(totals) + strata, return_counts=True)
    starts = cells.searchsorted(np.arange(len(sizes) + 1) * len(totals))
    if isinstance(method, KFold):
        shares = np.ones(method.folds)
    else:
        shares = np.array([method.train_fraction, 1 - method.train_fraction])
    # Unevenness is measured in shares of a class, so a rare one counts as much as a common one.
    weights = 1 / np.maximum(totals, 1.0) ** 2
    dealt, filled = np.empty(len(sizes), np.int64), np.zeros((len(totals) + 1, len(shares)))
    deal_groups(starts, cells % len(totals), counts, weights, shares, filled, dealt)
    return dealt[turns[groups]]
