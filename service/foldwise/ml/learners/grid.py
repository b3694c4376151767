"""A grid of params, as the candidates that it stands for."""

import itertools
import json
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
    """The grid that a request means. The default one leaves out what `params` sets or idles."""
    grid = choice.grid
    if not isinstance(grid, dict):
        default = learner.default_grid.items()
        grid = {name: values for name, values in default if name not in choice.params}
        for name, (other, value) in learner.needs.items():
            if choice.params.get(other, value) != value:
                grid.pop(name, None)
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


def refuse_idle_params(learner: Learner[Any], grid: Sequence[Params]) -> None:
    """Refuse a param that is set and that no candidate would use."""
    for name, (other, value) in learner.needs.items():
        default = learner.params.model_fields[name].default
        is_set = any(getattr(params, name) != default for params in grid)
        if is_set and not any(getattr(params, other) == value for params in grid):
            raise InvalidInput(
                "param_has_no_effect",
                f"`{name}` has no effect unless `{other}` is {json.dumps(value)}. Set that too, or "
                f"leave `{name}` out.",
            )


def sharing_groups(learner: Learner[Any], grid: Sequence[Params]) -> list[list[int]]:
    """The places in `grid` of each set of candidates that can share work."""
    groups: dict[str, list[int]] = {}
    for place, params in enumerate(grid):
        key = params.model_dump_json(exclude=set(learner.shared_params))
        groups.setdefault(key, []).append(place)
    return list(groups.values())
