"""The vote of the nearest training rows."""

from collections.abc import Iterator, Sequence
from typing import Literal

import numpy as np
from pydantic import Field

from foldwise.contract.results import Finding
from foldwise.errors import InvalidInput
from foldwise.ml.compiled.layout import Floats, Integers
from foldwise.ml.compiled.neighbours.layout import Found
from foldwise.ml.learners.base import Learner, Params, Shape
from foldwise.ml.learners.neighbours.cells import pack_cells
from foldwise.ml.learners.neighbours.fitted import Voters, vote
from foldwise.ml.learners.neighbours.space import Space, fit_space
from foldwise.ml.preparation.features import Sample, weights_of
from foldwise.ml.threads import ONE_THREAD, Threads

MOST_NEIGHBOURS = 2000
"""Keeping a row's neighbours in order costs the square of their number."""
ROWS_FOR_A_THREAD = 8192
GOLDEN_STEP = np.uint32(0x9E3779B9)


class KnnParams(Params):
    k: int = Field(default=5, ge=1, description="Neighbours that vote; at most the training rows.")
    weights: Literal["uniform", "distance"] = Field(
        default="uniform", description="Equal votes, or each divided by the neighbour's distance."
    )
    distance: Literal["euclidean", "manhattan"] = Field(
        default="euclidean", description="A straight line, or the sum of the differences."
    )
    scale: bool = Field(
        default=True, description="Measure each number in its training standard deviations."
    )


class Knn(Learner[KnnParams]):
    """The k nearest training rows vote. The search is exact."""

    name = "knn"
    params = KnnParams
    fitted = Voters
    default_grid = {"k": [1, 3, 5, 7, 11, 15, 21, 31], "weights": ["uniform", "distance"]}
    shared_params = frozenset({"k", "weights"})

    def interpolates(self, params: KnnParams) -> bool:
        return params.k == 1 or params.weights == "distance"

    def check(self, params: KnnParams, shape: Shape) -> None:
        if min(params.k, shape.n_rows) > MOST_NEIGHBOURS:
            raise InvalidInput(
                "too_many_neighbours",
                f"`k` can be {MOST_NEIGHBOURS:,} at most, as the time grows with its square. Lower "
                "it, or for so smooth a boundary choose `gmm` or `logistic_regression`.",
            )

    def fit(self, train: Sample, params: KnnParams, seed: int, threads: Threads) -> Voters:
        train = train.subset(_tie_order(train))
        return Voters(
            space=_space(train, params),
            cells=pack_cells(train.features.values, train.rows),
            labels=train.labels.astype(np.int32),
            dataset_rows=train.dataset_rows.astype(np.uint32),
            class_weights=weights_of(train),
            k=np.array(_capped(params.k, train, len(train.rows))),
            by_distance=np.array(params.weights == "distance"),
        )

    def predict_grid(
        self, train: Sample, values: Floats, grid: Sequence[KnnParams], seed: int, threads: Threads
    ) -> Iterator[tuple[int, Floats]]:
        # Ties go by one order of the rows, so each k is a prefix of the widest search.
        train = train.subset(_tie_order(train))
        sizes = [_capped(params.k, train, len(train.rows)) for params in grid]
        places, distances = _search(train, grid[0], values, max(sizes), threads)
        labels, weights = train.labels.astype(np.int32).take(places), weights_of(train)
        for place, (params, k) in enumerate(zip(grid, sizes, strict=True)):
            yield place, vote(labels, distances, k, params.weights == "distance", weights)

    def predict_left_out(self, train: Sample, params: KnnParams) -> Floats | None:
        train = train.subset(order := _tie_order(train))
        values, n_rows = train.features.values[train.rows], len(train.rows)
        numbers = values[:, ~train.features.is_categorical]
        # Every row has a part in a mean, a standard deviation and perhaps the class weights.
        is_measured = (params.scale and numbers.size) or np.isnan(numbers).any()
        if is_measured or train.class_weights is not None or n_rows < 2:
            return None
        k = _capped(params.k, train, n_rows - 1)
        places, distances = _search(train, params, values, k + 1, ONE_THREAD)
        is_other = places != np.arange(n_rows)[:, None]
        is_other[is_other.all(axis=1), -1] = False  # Earlier copies have crowded the row out.
        labels = train.labels.astype(np.int32)[places[is_other]].reshape(n_rows, k)
        distances = distances[is_other].reshape(n_rows, k)
        shares = vote(labels, distances, k, params.weights == "distance", weights_of(train))
        for row in _rows_with_own_dimension(values, train):
            others = train.subset(np.arange(n_rows) != row)
            shares[row] = self.fit(others, params, 0, ONE_THREAD).predict(values[row : row + 1])
        return shares[np.argsort(order)]


def _tie_order(train: Sample) -> Integers:
    """The rows, evenly scrambled. In their own order, a file sorted by class favours its first."""
    return np.argsort(train.dataset_rows.astype(np.uint32) * GOLDEN_STEP)


def _space(train: Sample, params: KnnParams) -> Space:
    return fit_space(train, params.scale, params.distance == "manhattan")


def _search(train: Sample, params: KnnParams, values: Floats, k: int, threads: Threads) -> Found:
    space = _space(train, params)
    index = space.index(space.vectoriser.apply(train.features.values, train.rows), k)
    parts = np.array_split(values, len(values) // ROWS_FOR_A_THREAD + 1)
    found = threads.map(lambda part: index.nearest(space.vectoriser.apply(part)), parts)
    return Found._make(map(np.concatenate, zip(*found, strict=True)))


def _capped(k: int, train: Sample, n_rows: int) -> int:
    if k > n_rows:
        detail = f"`k` is {k:,}, but a fit had only {n_rows:,} training rows, so they all voted."
        train.notes.add(Finding(code="k_capped", severity="info", detail=detail))
    return min(k, n_rows)


def _rows_with_own_dimension(values: Floats, train: Sample) -> Integers:
    """Those alone in a category, or in making a number vary. Without them the space is smaller."""
    is_alone = np.zeros(len(values), np.bool_)
    for column, is_categorical in zip(values.T, train.features.is_categorical, strict=True):
        _, level, counts = np.unique(column, return_inverse=True, return_counts=True)
        if is_categorical or len(counts) == 2:
            is_alone |= counts[level] == 1
    return np.flatnonzero(is_alone)
