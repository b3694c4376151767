"""The steps before the learner."""

from dataclasses import dataclass, replace

import numpy as np

from foldwise.ml.compiled.layout import Floats, Integers
from foldwise.ml.kernels.expansion import Expansion
from foldwise.ml.kernels.projection import fit_projection
from foldwise.ml.learners.base import Params
from foldwise.ml.pipeline import project
from foldwise.ml.preparation.features import Features, Sample
from foldwise.ml.procedure.recipe import Recipe
from foldwise.ml.seeds import PROJECTION, SELECTION, derive_seed
from foldwise.ml.threads import Threads


@dataclass(frozen=True)
class Front:
    """What they chose. None stands for all."""

    columns: Integers | None = None
    features: Integers | None = None  # Those of the columns.
    projection: Expansion | None = None  # Of those features.

    def select(self, values: Floats) -> Floats:
        """From the job's (rows, features) to the model's."""
        return values if self.features is None else values.take(self.features, axis=1)

    def apply(self, values: Floats) -> Floats:
        """From the job's (rows, features) to the learner's."""
        return project(self.projection, self.select(values))


def fit_front(
    recipe: Recipe, train: Sample, params: Params, seed: int, threads: Threads
) -> tuple[Front, Sample]:
    """Also gives the training rows as the learner is to see them."""
    train, front = recipe.weigh(train), Front()
    if recipe.selection is not None:
        # A wrapper scores through inner splits, each of which has a front of its own.
        from foldwise.ml.procedure.selection import select_columns

        columns = select_columns(recipe, train, params, derive_seed(seed, SELECTION), threads)
        features = np.flatnonzero(np.isin(recipe.owners, columns))
        train, front = (
            replace(train, features=train.features.take(features)),
            Front(columns, features),
        )
    if recipe.projection is not None:
        found = fit_projection(train, recipe.projection, derive_seed(seed, PROJECTION), threads)
        values = found.among(len(train.features.values))
        train = replace(train, features=Features(values, [False] * values.shape[1]))
        front = replace(front, projection=found.expansion)
    return front, train
