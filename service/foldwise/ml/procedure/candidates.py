"""Every candidate's answers for some rows, from one set of training rows, with work shared."""

import time
from collections.abc import Callable, Sequence

from foldwise.errors import FoldwiseError
from foldwise.ml.compiled.layout import Floats
from foldwise.ml.preparation.features import Sample
from foldwise.ml.procedure.front import fit_front
from foldwise.ml.procedure.recipe import Recipe
from foldwise.ml.threads import Threads

Cost = float | FoldwiseError
"""A candidate's seconds, of which those that share work take equal parts, or why it failed."""


def predict_candidates(
    recipe: Recipe,
    train: Sample,
    values: Floats,
    seed: int,
    threads: Threads,
    take: Callable[[int, Floats], object],
) -> list[Cost]:
    """Gives `take` each candidate's place in the grid and its probabilities, from any thread."""
    costs: list[Cost] = [0.0] * len(recipe.grid)

    def prepare(place: int) -> tuple[Sample, Floats]:
        front, sample = fit_front(recipe, train, recipe.grid[place], seed, threads)
        return sample, front.apply(values)

    shared = None if recipe.selects_by_learner else prepare(0)

    def run(group: Sequence[int]) -> None:
        seconds, resumed, done = 0.0, time.perf_counter(), set()
        alike = [recipe.grid[place] for place in group]
        try:
            sample, seen = shared or prepare(group[0])
            for at, probabilities in recipe.learner.predict_grid(
                sample, seen, alike, seed, threads
            ):
                seconds += time.perf_counter() - resumed
                take(group[at], probabilities)
                done.add(group[at])
                resumed = time.perf_counter()
        except FoldwiseError as error:
            if len(group) == 1:
                costs[group[0]] = error
                return
            for place in sorted(set(group) - done):  # One failure must not take the others with it.
                run([place])
        for place in done:
            costs[place] = seconds / len(done)

    threads.map(run, recipe.groups)
    return costs
