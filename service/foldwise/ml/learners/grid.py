"""A grid of params, as the candidates that it stands for."""

import itertools
import math
from collections.abc import Sequence
from typing import Any

from foldwise.contract.learners import LearnerChoice
from foldwise.contract.limits import Limits
from foldwise.contract.validation import validated
from foldwise.errors import InvalidInput
from foldwise.ml.learners.base import Learner, Params
from foldwise.ml.preparation.target import Target


def fill_grid(learner: Learner[Any], choice: LearnerChoice, limits: Limits) -> dict[str, list[Any]]:
    """The grid that a request means. The default one leaves alone the params that it sets."""
    grid = choice.grid
    if not isinstance(grid, dict):
        default = learner.default_grid.items()
        grid = {name: values for name, values in default if name not in choice.params}
    size = math.prod(map(len, grid.values()))
    if size > limits.max_candidates:
        raise InvalidInput(
            "too_many_candidates",
            f"The grid has {min(size, 10**18):,} candidates, past "
            f"{limits.describe('max_candidates')}. Give it fewer values.",
        )
    return grid


def expand_grid(learner: Learner[Any], choice: LearnerChoice, target: Target) -> list[Params]:
    """Every combination of a filled-in grid, the last param changing fastest."""
    grid = choice.grid if isinstance(choice.grid, dict) else {}
    points = (dict(zip(grid, values, strict=True)) for values in itertools.product(*grid.values()))
    return [
        learner.bind(validated(learner.params, choice.params | point, "learner", "grid"), target)
        for point in points
    ]


def sharing_groups(learner: Learner[Any], grid: Sequence[Params]) -> list[list[int]]:
    """The places in `grid` of each set of candidates that can share work."""
    groups: dict[str, list[int]] = {}
    for place, params in enumerate(grid):
        key = params.model_dump_json(exclude=set(learner.shared_params))
        groups.setdefault(key, []).append(place)
    return list(groups.values())
