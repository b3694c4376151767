"""The training rows as a predictor, and as something to read."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from foldwise.contract.explanations import Explanation, Neighbour, Neighbours
from foldwise.contract.structure import AnyStructure
from foldwise.contract.structure.neighbours import NeighboursStructure
from foldwise.ml.compiled.layout import Floats, Integers
from foldwise.ml.compiled.neighbours.layout import Found, Places
from foldwise.ml.compiled.neighbours.vote import count_votes
from foldwise.ml.learners.base import Fitted
from foldwise.ml.learners.neighbours.cells import PackedCells
from foldwise.ml.learners.neighbours.index import Index
from foldwise.ml.learners.neighbours.space import Space
from foldwise.ml.structure.naming import Naming, spell, spell_feature
from foldwise.ml.structure.text import table_lines, text_lines

NEIGHBOURS_AT_ONCE = 2**22


def vote(
    labels: Places, distances: Floats, k: int, by_distance: bool, class_weights: Floats
) -> Floats:
    """From the first k columns of (rows, neighbours) to (rows, classes)."""
    shares = np.zeros((len(labels), len(class_weights)))
    count_votes(labels, distances, k, by_distance, class_weights, shares)
    return shares


@dataclass(frozen=True)
class Voters(Fitted):
    space: Space
    cells: PackedCells
    labels: Places
    dataset_rows: NDArray[np.uint32]
    class_weights: Floats
    k: Integers  # ()
    by_distance: NDArray[np.bool_]  # ()

    @cached_property
    def _index(self) -> Index:
        return self.space.index(self.space.vectoriser.apply(self.cells.unpacked()), int(self.k))

    def nearest(self, values: Floats) -> Found:
        """From (rows, features) to the neighbours of each."""
        return self._index.nearest(self.space.vectoriser.apply(values))

    def predict(self, values: Floats) -> Floats:
        k = int(self.k)
        if len(values) > (most := max(NEIGHBOURS_AT_ONCE // k, 1)):
            parts = np.split(values, range(most, len(values), most))
            return np.concatenate([self.predict(part) for part in parts])
        places, distances = self.nearest(values)
        labels = self.labels.take(places)
        return vote(labels, distances, k, bool(self.by_distance), self.class_weights)

    def explain(self, values: Floats, naming: Naming) -> Sequence[Explanation]:
        return [self._listed(*row, naming) for row in zip(*self.nearest(values), strict=True)]

    def _listed(self, places: Places, distances: Floats, naming: Naming) -> Neighbours:
        labels, k = self.labels[places], len(places)
        # With each neighbour as a class of its own, the probabilities are their shares.
        own, weights = np.arange(k, dtype=np.int32)[None], self.class_weights[labels]
        shares = vote(own, distances[None], k, bool(self.by_distance), weights)[0]
        columns: list[NDArray[Any]] = [self.dataset_rows[places], labels, distances, shares]
        return Neighbours(
            neighbours=[
                Neighbour(row=row, label=naming.classes[label], distance=distance, weight=share)
                for row, label, distance, share in zip(*(c.tolist() for c in columns), strict=True)
            ]
        )

    def structure(self, naming: Naming) -> AnyStructure:
        return NeighboursStructure(
            classes=naming.classes,
            k=int(self.k),
            weights="distance" if self.by_distance else "uniform",
            distance="manhattan" if self.space.is_manhattan else "euclidean",
            counts=np.bincount(self.labels, minlength=len(naming.classes)).tolist(),
            class_weights=self.class_weights.tolist(),
            features=self.space.axes(naming),
        )


@text_lines.register
def _neighbours(structure: NeighboursStructure) -> Iterator[str]:
    yield (
        f"The {structure.k:,} nearest of {sum(structure.counts):,} rows by {structure.distance} "
        f"distance vote, with {structure.weights} weights"
    )
    rows = [("rows", [*map(float, structure.counts)]), ("class weight", structure.class_weights)]
    yield from ["", *table_lines([spell(label) for label in structure.classes], rows), ""]
    for axis in structure.features:
        parts = [
            f"a difference of {axis.unit:.5g} counts as 1" if axis.unit else "",
            f"{axis.n_categories:,} categories" if axis.n_categories else "",
            "missing or not" if axis.has_gaps else "",
        ]
        yield f"{spell_feature(axis)}: {'; '.join(filter(None, parts))}"
