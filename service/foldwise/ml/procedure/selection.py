"""Choosing the columns that a learner gets. A date's features come and go together."""

from dataclasses import replace

import numpy as np

from foldwise.contract.procedure import Filter, Wrapper
from foldwise.ml.compiled.layout import Integers
from foldwise.ml.evaluation.metrics import merit
from foldwise.ml.learners.base import Params
from foldwise.ml.notes import Notes
from foldwise.ml.preparation.features import Sample
from foldwise.ml.procedure.feature_scores import rank_columns
from foldwise.ml.procedure.recipe import Recipe
from foldwise.ml.procedure.trials import try_candidates
from foldwise.ml.threads import Threads


def select_columns(
    recipe: Recipe, train: Sample, params: Params, seed: int, threads: Threads
) -> Integers:
    """One or more, in order."""
    selection = recipe.selection
    if isinstance(selection, Filter):
        ranked, _ = rank_columns(train, recipe.owners, selection.criterion, selection.bins)
        return np.sort(ranked[: selection.k])
    if isinstance(selection, Wrapper):
        return _wrap(
            selection, replace(recipe, grid=[params], selection=None), train, seed, threads
        )
    fitted = recipe.learner.fit(replace(train, notes=Notes()), params, seed, threads)
    used = np.unique(recipe.owners[fitted.used_features(len(recipe.owners))])
    return used if len(used) else rank_columns(train, recipe.owners, "gini")[0][:1]


def _wrap(wrapper: Wrapper, recipe: Recipe, train: Sample, seed: int, threads: Threads) -> Integers:
    """Every proposal is scored on the same inner splits. The first is always kept."""
    if wrapper.strategy == "greedy":
        proposals, _ = rank_columns(train, recipe.owners, wrapper.criterion)
    else:
        proposals = np.random.default_rng(seed).permutation(recipe.owners[-1] + 1)
    kept: list[int] = []
    best, failures = -np.inf, 0
    for column in proposals.tolist():
        features = np.flatnonzero(np.isin(recipe.owners, [*kept, column]))
        narrowed = replace(train, features=train.features.take(features))
        (trial,) = try_candidates(recipe, narrowed, seed, threads)
        if (gained := merit(recipe.metric, trial.score)) > best or not kept:
            kept, best, failures = [*kept, column], gained, 0
        elif (failures := failures + 1) == wrapper.patience:
            break
    return np.sort(kept)
