"""The one rule by which probabilities become a label."""

from dataclasses import dataclass

import numpy as np

from foldwise.errors import InvalidInput
from foldwise.ml.compiled.layout import Floats, Integers


@dataclass(frozen=True)
class Decision:
    """Of two classes, the positive one from `threshold` up. Of more, the first likeliest."""

    positive: int | None = None
    threshold: float | None = None

    def decide(self, probabilities: Floats) -> Integers:
        """From (rows, classes) to each row's class."""
        if self.positive is None or self.threshold is None:
            return np.asarray(probabilities.argmax(axis=1))
        is_positive = probabilities[:, self.positive] >= self.threshold
        return np.where(is_positive, self.positive, 1 - self.positive)

    def at(self, threshold: float | None) -> "Decision":
        """The same rule at another threshold, if one is given."""
        if threshold is None:
            return self
        if self.positive is None:
            raise InvalidInput(
                "not_two_classes", "`threshold` needs exactly two classes. Leave it out."
            )
        return Decision(self.positive, threshold)
