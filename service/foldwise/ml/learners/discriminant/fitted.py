"""The discriminant's scores as a predictor, and as something to read."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from foldwise.contract.explanations import Explanation
from foldwise.contract.structure import AnyStructure
from foldwise.contract.structure.discriminant import Direction, DiscriminantStructure
from foldwise.ml.compiled.layout import Floats, Integers
from foldwise.ml.kernels.expansion import Expansion
from foldwise.ml.kernels.functions import CONSTANTS
from foldwise.ml.learners.base import Fitted
from foldwise.ml.learners.log_odds import to_probabilities
from foldwise.ml.learners.logistic.fitted import LinearScores
from foldwise.ml.structure.naming import Naming, spell
from foldwise.ml.structure.text import table_lines, text_lines


@dataclass(frozen=True)
class DiscriminantScores(Fitted):
    scores: Expansion
    scored: Integers
    base: Floats
    priors: Floats  # (classes with training rows,)
    ratios: Floats  # (directions,)
    centres: Floats  # (classes with training rows, directions)
    is_approximate: NDArray[np.bool_]  # ()

    def predict(self, values: Floats) -> Floats:
        return to_probabilities(self.scores.apply(values), self.scored, self.base)

    def explain(self, values: Floats, naming: Naming) -> Sequence[Explanation]:
        linear = self._as_linear()
        return linear.explain(values, naming) if linear else super().explain(values, naming)

    def structure(self, naming: Naming) -> AnyStructure:
        kernel, linear = self.scores.kernel, self._as_linear()
        present = np.flatnonzero(self.base == 0).tolist()

        def by_class(values: Floats, absent: float | None) -> list[Any]:
            known = dict(zip(present, values.tolist(), strict=True))
            return [known.get(label, absent) for label in range(len(self.base))]

        fields: Any = {"kernel": kernel.name, "linear": linear and linear.structure(naming)}
        return DiscriminantStructure(
            classes=naming.classes,
            **fields | kernel.used_constants,
            n_anchors=len(self.scores.anchors),
            approximate=bool(self.is_approximate),
            priors=by_class(self.priors, 0.0),
            directions=[
                Direction(ratio=ratio, share=ratio / self.ratios.sum(), centres=by_class(one, None))
                for ratio, one in zip(self.ratios, self.centres.T, strict=True)
            ],
        )

    def _as_linear(self) -> LinearScores | None:
        if self.scores.kernel.name != "linear":
            return None
        return LinearScores(self.scores.vectoriser, self.scores.weights, self.scored, self.base)


@text_lines.register
def _discriminant(structure: DiscriminantStructure) -> Iterator[str]:
    used = [(name, getattr(structure, name)) for name in CONSTANTS]
    constants = "".join(f", {name} {value:.5g}" for name, value in used if value is not None)
    yield f"Fisher's directions with the {structure.kernel} kernel{constants}"
    if structure.n_anchors:
        anchors = "landmarks (Nyström)" if structure.approximate else "training rows"
        yield f"Each row is compared with {structure.n_anchors:,} {anchors}"
    present = [label for label, prior in enumerate(structure.priors) if prior]
    rows = [("prior", [structure.priors[label] for label in present])]
    for place, one in enumerate(structure.directions, 1):
        name = f"centre on direction {place} (ratio {one.ratio:.4g}, {one.share:.1%})"
        rows.append((name, [one.centres[label] or 0.0 for label in present]))
    yield from ["", *table_lines([spell(structure.classes[label]) for label in present], rows)]
    if structure.linear:
        yield from ["", *text_lines(structure.linear)]
