"""What a learner must provide. The contract tests hold every registered learner to it."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from foldwise.contract.base import Request
from foldwise.contract.explanations import Explanation
from foldwise.contract.structure import AnyStructure
from foldwise.errors import InvalidInput
from foldwise.ml.compiled.layout import Floats, Integers
from foldwise.ml.preparation.features import Sample
from foldwise.ml.preparation.target import Target
from foldwise.ml.structure.naming import Naming
from foldwise.ml.threads import Threads


class Params(Request):
    """A learner's params. Each has a default and a description."""


@dataclass(frozen=True)
class Shape:
    """What is known of a job's table at submission."""

    class_counts: Integers
    n_numeric: int
    n_categories: list[int]  # Of each categorical feature.
    n_fits: int = 1  # How often the job fits the learner, on some or all of these rows.

    @property
    def n_rows(self) -> int:
        return int(self.class_counts.sum())


@dataclass(frozen=True)
class Fitted(ABC):
    """What a learner learned. Each field is an array or a dataclass of them, and is stored so."""

    @abstractmethod
    def predict(self, values: Floats) -> Floats:
        """From (rows, features) to (rows, classes), over all of the job's classes.

        A missing cell is NaN. A category is its code, or -1; one that the training rows lack is
        unseen. A row's answer does not depend on the rows beside it.
        """

    @abstractmethod
    def structure(self, naming: Naming) -> AnyStructure:
        """What it learned, for people to read."""

    def explain(self, values: Floats, naming: Naming) -> Sequence[Explanation]:
        """Why each row gets its answer, for a model that can say so exactly."""
        raise InvalidInput(
            "cannot_explain",
            "This model has no exact explanation. Leave `explain` out, or train a tree, rules, "
            "a forest, boosting, naive Bayes, neighbours or a linear model.",
        )

    def used_features(self, n_features: int) -> NDArray[np.bool_]:
        """Which features it relies on, if its learner `selects_features`."""
        return np.ones(n_features, np.bool_)

    def member(self, place: int) -> Fitted:
        """One of its trees."""
        raise InvalidInput("unknown_tree", "`tree` picks from a forest. Leave it out.")


class Learner[P: Params](ABC):
    """A way to fit a classifier. Its docstring is shown to users."""

    name: ClassVar[str]
    params: type[P]
    fitted: ClassVar[type[Fitted]]
    default_grid: ClassVar[dict[str, list[Any]]] = {}
    shared_params: ClassVar[frozenset[str]] = frozenset()
    """Candidates that differ only in these are given to `predict_grid` together."""
    calibrated: ClassVar[bool] = True
    """False if its probabilities are only scores made to add up to 1."""
    selects_features: ClassVar[bool] = False
    """Whether a fit can leave features unused, which embedded selection needs."""
    tolerance: ClassVar[float] = 0
    """How far shared work may move a probability, for a solver that stops when near enough."""
    needs: ClassVar[dict[str, tuple[str, Any]]] = {}
    """For a param that is not always used: the other param, and the value, with which it is."""

    @abstractmethod
    def fit(self, train: Sample, params: P, seed: int, threads: Threads) -> Fitted:
        """Learn from the rows of `train` alone. The answer does not depend on `threads`."""

    def predict_grid(
        self, train: Sample, values: Floats, grid: Sequence[P], seed: int, threads: Threads
    ) -> Iterator[tuple[int, Floats]]:
        """Each candidate's place in `grid` and its probabilities, in any order.

        A learner overrides this to share work. That may change the cost, never the answer.
        """
        for place, params in enumerate(grid):
            yield place, self.fit(train, params, seed, threads).predict(values)

    def predict_left_out(self, train: Sample, params: P) -> Floats | None:
        """Each row as predicted by a fit to all the others, if that is known without refitting."""
        return None

    def interpolates(self, params: P) -> bool:
        """Whether it reproduces its training rows by design, so that doing so is no fault."""
        return False

    def check(self, params: P, shape: Shape) -> None:  # noqa: B027
        """Refuse at submission, with the reason and an alternative, what cannot end well."""

    def bind(self, params: P, target: Target) -> P:
        """Check params that name labels, and put them in the form that `fit` takes."""
        return params
