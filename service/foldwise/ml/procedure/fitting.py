"""The one function that runs a recipe: for each fold, and for the final model."""

from dataclasses import dataclass

from foldwise.ml.compiled.layout import Floats
from foldwise.ml.decision import Decision
from foldwise.ml.pipeline import Pipeline
from foldwise.ml.preparation.features import Sample
from foldwise.ml.procedure.front import Front, fit_front
from foldwise.ml.procedure.recipe import Recipe
from foldwise.ml.procedure.trials import Trial, best_trial, try_candidates
from foldwise.ml.threads import Threads


@dataclass(frozen=True)
class Trained:
    """All that a recipe learned from some rows."""

    front: Front
    pipeline: Pipeline
    trials: list[Trial]  # One for each point of the grid.
    chosen: int  # The place of the one that was fitted.

    @property
    def decision(self) -> Decision:
        return self.trials[self.chosen].decision

    def predict(self, values: Floats) -> Floats:
        """From the job's (rows, features) to (rows, classes)."""
        return self.pipeline.predict(self.front.select(values))


def follow_recipe(recipe: Recipe, train: Sample, seed: int, threads: Threads) -> Trained:
    """Nothing but `train` has a say in the result."""
    trials = [Trial(recipe.decision)]
    if len(recipe.grid) > 1 or recipe.adjusts:
        trials = try_candidates(recipe, train, seed, threads)
    chosen = best_trial(recipe, trials)
    front, sample = fit_front(recipe, train, recipe.grid[chosen], seed, threads)
    fitted = recipe.learner.fit(sample, recipe.grid[chosen], seed, threads)
    pipeline = Pipeline(fitted, trials[chosen].calibration, front.projection)
    return Trained(front, pipeline, trials, chosen)
