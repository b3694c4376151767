"""All that was learned between a model's features and its probabilities."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

from foldwise.cells.coder import Coder
from foldwise.contract.explanations import Explanation
from foldwise.ml.arrays import from_arrays, to_arrays
from foldwise.ml.compiled.layout import Floats
from foldwise.ml.learners.base import Fitted
from foldwise.ml.structure.naming import Naming


@dataclass(frozen=True)
class Pipeline:
    """Evaluation, serving and the pickle all predict through this."""

    fitted: Fitted

    def predict(self, values: Floats) -> Floats:
        """From (rows, features) to (rows, classes)."""
        return self.fitted.predict(values)

    def explain(self, values: Floats, naming: Naming) -> Sequence[Explanation]:
        return self.fitted.explain(values, naming)

    def learner_inputs(self, inputs: Sequence[Coder]) -> Sequence[Coder]:
        """The columns that the learner sees, given the model's."""
        return inputs

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        return to_arrays(self.fitted)

    @classmethod
    def from_arrays(cls, fitted: type[Fitted], arrays: Mapping[str, Any]) -> "Pipeline":
        return cls(from_arrays(fitted, arrays))
