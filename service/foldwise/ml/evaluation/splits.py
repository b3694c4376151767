"""Dividing rows into those that train and those that test."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from foldwise.contract.evaluation import Holdout, KFold
from foldwise.ml.compiled.groups import deal_groups
from foldwise.ml.compiled.layout import Floats, Integers
from foldwise.ml.seeds import SPLITS, derive_seed


@dataclass(frozen=True)
class Split:
    """Some rows to test. The model trains on the rest of the rows below `n_trainable`."""

    test: Integers  # In order.
    n_trainable: int
    repeat: int = 0

    @property
    def train(self) -> Integers:
        is_train = np.ones(self.n_trainable, np.bool_)
        is_train[self.test[self.test < self.n_trainable]] = False
        return np.flatnonzero(is_train)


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
    tests = np.split(order, np.flatnonzero(ordered[1:] != ordered[:-1]) + 1)
    return [Split(test, len(values), repeat) for test in tests]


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
    sizes = np.bincount(groups)
    stratum = np.empty(len(sizes), np.int64)
    stratum[groups] = strata
    # The largest go first, so that the small ones can even things out.
    shuffled = random.permutation(len(sizes))
    order = shuffled[np.argsort(-sizes[shuffled], kind="stable")]
    if isinstance(method, KFold):
        shares = np.ones(method.folds)
    else:
        shares = np.array([method.train_fraction, 1 - method.train_fraction])
    dealt = np.empty(len(sizes), np.int64)
    filled = np.zeros((strata.max() + 2, len(shares)))
    deal_groups(sizes[order], stratum[order], shares, filled, dealt)
    parts = np.empty_like(dealt)
    parts[order] = dealt
    return parts[groups]
