"""A grid of params, as the candidates that it stands for."""

import json
import math
import random
from collections.abc import Sequence
from typing import Any, cast

from foldwise.contract.kernels import KernelParams, refuse_idle_constants
from foldwise.contract.learners import LearnerChoice
from foldwise.contract.validation import validated
from foldwise.errors import InvalidInput
from foldwise.ml.learners.base import Learner, Params
from foldwise.ml.preparation.target import Target


def fill_grid(learner: Learner[Any], choice: LearnerChoice) -> dict[str, list[Any]] | None:
    """The grid that a request means. The default one leaves out what `params` sets or idles."""
    if choice.grid != "default":
        return choice.grid
    grid = {
        name: values for name, values in learner.default_grid.items() if name not in choice.params
    }
    for name, (other, value) in learner.needs.items():
        if choice.params.get(other, value) != value:
            grid.pop(name, None)
    if issubclass(learner.params, KernelParams):
        for name in validated(learner.params, choice.params, "learner", "params").idle():
            grid.pop(name, None)
    return grid


def count_candidates(choice: LearnerChoice, most: int | None = None) -> int:
    """Of a filled-in grid."""
    size = math.prod(map(len, choice.grid.values())) if isinstance(choice.grid, dict) else 1
    return min(size, most or size)


def expand_grid(
    learner: Learner[Any],
    choice: LearnerChoice,
    target: Target,
    most: int | None = None,
    seed: int = 0,
) -> list[Params]:
    """A filled-in grid's combinations, the last param changing fastest: all, or `most` of them."""
    grid = choice.grid if isinstance(choice.grid, dict) else {}
    size, draw = count_candidates(choice), random.Random(seed)
    places = set(range(size)) if size == count_candidates(choice, most) else set()
    while len(places) < count_candidates(choice, most):
        places.add(draw.randrange(size))
    points = (choice.params | _point(grid, place) for place in sorted(places))
    return [
        learner.bind(validated(learner.params, point, "learner", "grid"), target)
        for point in points
    ]


def _point(grid: dict[str, list[Any]], place: int) -> dict[str, Any]:
    point = {}
    for name, values in reversed(grid.items()):
        place, index = divmod(place, len(values))
        point[name] = values[index]
    return point


def refuse_idle_params(learner: Learner[Any], grid: Sequence[Params]) -> None:
    """Refuse a param that is set and that no candidate would use."""
    if issubclass(learner.params, KernelParams):
        refuse_idle_constants(cast(Sequence[KernelParams], grid))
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
