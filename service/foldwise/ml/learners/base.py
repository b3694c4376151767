"""What a learner must provide. The contract tests hold every registered learner to it."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, Generic, TypeVar

from foldwise.contract.base import Request
from foldwise.ml.preparation.features import Floats, Sample
from foldwise.ml.threads import Threads


class Params(Request):
    """A learner's params. Each has a default and a description."""


@dataclass(frozen=True)
class Fitted(ABC):
    """What a learner learned. Every field is a numpy array, which is how it is stored."""

    @abstractmethod
    def predict(self, values: Floats) -> Floats:
        """From (rows, features) to (rows, classes), over all of the job's classes.

        A missing cell is NaN. A category is its code, or -1; one that the training rows lack is
        unseen. A row's answer does not depend on the rows beside it.
        """


P = TypeVar("P", bound=Params)


class Learner(ABC, Generic[P]):
    """A way to fit a classifier. Its docstring is shown to users."""

    name: ClassVar[str]
    params: type[P]
    fitted: ClassVar[type[Fitted]]

    @abstractmethod
    def fit(self, train: Sample, params: P, seed: int, threads: Threads) -> Fitted:
        """Learn from the rows of `train` alone. The answer does not depend on `threads`."""
