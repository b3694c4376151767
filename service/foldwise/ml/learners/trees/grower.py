"""The one grower behind trees and forests: it holds the space that the compiled loops work in."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from foldwise.ml.compiled import layout
from foldwise.ml.compiled.grow import grow_tree
from foldwise.ml.compiled.impurity import ENTROPY, GINI
from foldwise.ml.compiled.layout import Growth, Search, Tally, Trees
from foldwise.ml.learners.base import Params
from foldwise.ml.preparation.features import Sample

_CRITERIA = {"gini": GINI, "entropy": ENTROPY}


class GrowthParams(Params):
    criterion: Literal["gini", "entropy"] = Field(
        default="gini", description="The impurity that a split should lower most."
    )
    categorical_split: Literal["subset", "one_vs_rest"] = Field(
        default="subset",
        description="Part the categories into the best two groups, or set one against the rest.",
    )
    max_depth: int | None = Field(
        default=None, ge=1, lt=2**31, description="Most tests on a path. Null for no limit."
    )
    min_samples_leaf: int = Field(
        default=1, ge=1, lt=2**31, description="Fewest training rows in a leaf."
    )


class Grower:
    """Grows trees on one sample, one after another. Not for two threads at once."""

    def __init__(
        self, train: Sample, params: GrowthParams, max_features: int | None = None
    ) -> None:
        self._train = train
        self._ranked = ranked = train.features.ranked
        n_rows, n_features = len(train.rows), len(ranked.is_categorical)
        self._growth = _plan_growth(params, n_rows, max_features or n_features)
        level_counts = np.diff(ranked.level_start)
        n_levels = int(level_counts.max())
        self._tally = _new_tally(n_levels, train.n_classes)
        self._search = _new_search(n_rows, n_features, n_levels)
        # A row is on the lighter side, whose categories are listed, at most log2(size) times.
        needs_lists = (level_counts[ranked.is_categorical] > layout.MASK_BITS).any()
        self._tree = Trees(
            roots=np.zeros(1, np.int64),
            nodes=np.empty(2 * n_rows, layout.NODE),
            counts=np.empty(n_rows, layout.COUNT),
            listed=np.empty(n_rows * n_rows.bit_length() if needs_lists else 0, np.uint32),
        )

    def grow(self, weights: NDArray[np.uint16], seed: int) -> Trees:
        """One tree, with each row counted `weights` times. They sum to at most the row count."""
        train, tree = self._train, self._tree
        n_nodes, n_counts, n_listed = grow_tree(
            train.rows,
            train.labels,
            weights,
            seed,
            self._ranked,
            self._growth,
            self._tally,
            self._search,
            tree,
        )
        used = tree.nodes[:n_nodes], tree.counts[:n_counts], tree.listed[:n_listed]
        return Trees(tree.roots, *(_joined([array]) for array in used))


def join_trees(parts: Sequence[Trees]) -> Trees:
    """The trees of all `parts`, in order, in one set of arrays."""
    nodes = _joined([part.nodes for part in parts])
    roots = []
    n_nodes = n_counts = n_listed = 0
    for part in parts:
        moved = nodes[n_nodes : n_nodes + len(part.nodes)]
        moved["child"] += n_nodes
        moved["start"] += n_counts
        moved["stop"] += n_counts
        if len(part.listed) or n_listed:
            moved["cut"][moved["kind"] == layout.LISTED] += n_listed << 32 | n_listed
        roots.append(part.roots + n_nodes)
        n_nodes += len(part.nodes)
        n_counts += len(part.counts)
        n_listed += len(part.listed)
    counts = _joined([part.counts for part in parts])
    return Trees(np.concatenate(roots), nodes, counts, _joined([part.listed for part in parts]))


def _joined(arrays: Sequence[layout.Records]) -> layout.Records:
    # As bytes, since numpy copies records field by field.
    return np.concatenate([array.view(np.uint8) for array in arrays]).view(arrays[0].dtype)


def _plan_growth(params: GrowthParams, n_rows: int, max_features: int) -> Growth:
    counts = np.arange(n_rows + 1.0 if params.criterion == "entropy" else 1.0)
    return Growth(
        criterion=_CRITERIA[params.criterion],
        one_vs_rest=params.categorical_split == "one_vs_rest",
        max_features=max_features,
        max_depth=params.max_depth or n_rows,
        min_leaf=params.min_samples_leaf,
        x_log_x=counts * np.log(np.maximum(counts, 1)),
    )


def _new_tally(n_levels: int, n_classes: int) -> Tally:
    # The lists that are filled without a branch need room for one entry too many.
    return Tally(
        slot=np.zeros(n_classes, np.uint32),
        label=np.zeros(n_classes + 1, np.uint32),
        label_total=np.zeros(n_classes, np.int64),
        total=np.zeros(n_classes, np.int64),
        left=np.zeros(n_classes, np.int64),
        cells=np.zeros(n_levels * n_classes, np.int32),
        seen=np.zeros(n_levels // 64 + 1, np.uint64),
        seen_words=np.zeros(n_levels // 4096 + 1, np.uint64),
        levels=np.empty(n_levels + 1, np.uint32),
        keys=np.empty(n_levels),
    )


def _new_search(n_rows: int, n_features: int, n_levels: int) -> Search:
    return Search(
        members=np.empty(n_rows, layout.MEMBER),
        spare=np.empty(n_rows, layout.MEMBER),
        pending=np.empty(n_rows + 1, layout.PENDING),
        features=np.arange(n_features),
        swaps=np.empty(n_features, np.int64),
        constant=np.empty(n_features, np.int64),
        is_constant=np.zeros(n_features, np.bool_),
        best_levels=np.empty(n_levels, np.uint32),
        branch_of=np.zeros(n_levels, np.uint8),
    )
