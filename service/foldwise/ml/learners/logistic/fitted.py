"""Linear scores as a predictor, and as something to read."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from foldwise.contract.explanations import Explanation
from foldwise.contract.structure import AnyStructure
from foldwise.contract.structure.linear import Coefficient, LinearStructure
from foldwise.ml.compiled.layout import Floats, Integers
from foldwise.ml.learners.base import Fitted
from foldwise.ml.learners.log_odds import by_class, explain_scores, to_probabilities
from foldwise.ml.linear import linear_scores, linear_terms
from foldwise.ml.preparation.vectors import Vectoriser
from foldwise.ml.structure.dimensions import describe_dimension, in_column_units, spell_dimension
from foldwise.ml.structure.naming import Naming, spell
from foldwise.ml.structure.text import table_lines, text_lines


@dataclass(frozen=True)
class LinearScores(Fitted):
    vectoriser: Vectoriser
    weights: Floats  # (scored classes, dimensions + 1), with the intercepts last.
    scored: Integers
    base: Floats

    def predict(self, values: Floats) -> Floats:
        scores = linear_scores(self.vectoriser.apply(values), self.weights)
        return to_probabilities(scores, self.scored, self.base)

    def used_features(self, n_features: int) -> NDArray[np.bool_]:
        """Those with a weight that is not 0."""
        used = self.vectoriser.features[self.weights[:, :-1].any(axis=0)]
        return np.bincount(used, minlength=n_features) > 0

    def explain(self, values: Floats, naming: Naming) -> Sequence[Explanation]:
        points = self.vectoriser.apply(values)
        terms = linear_terms(self.vectoriser, points, self.weights, values.shape[1])
        return explain_scores(self.weights[:, -1], terms, self.scored, self.base, naming)

    def structure(self, naming: Naming) -> AnyStructure:
        vectoriser = self.vectoriser
        standardised = by_class(self.weights.T, self.scored, naming)
        standardised[-1] += self.base
        original, intercepts = in_column_units(vectoriser, standardised[:-1], standardised[-1])
        return LinearStructure(
            classes=naming.classes,
            intercepts=intercepts.tolist(),
            standardised_intercepts=standardised[-1].tolist(),
            coefficients=[
                Coefficient(
                    **describe_dimension(vectoriser, at, naming),
                    values=original[at].tolist(),
                    standardised=standardised[at].tolist(),
                )
                for at in np.argsort(vectoriser.features, kind="stable").tolist()
                if standardised[at].any()
            ],
        )


@text_lines.register
def _linear(structure: LinearStructure) -> Iterator[str]:
    labels, terms = [*map(spell, structure.classes)], structure.coefficients
    original = [(spell_dimension(one), one.values) for one in terms]
    standardised = [(spell_dimension(one), one.standardised) for one in terms if one.of == "number"]
    yield "Scores, in the columns' units"
    yield from _table(labels, [("intercept", structure.intercepts), *original])
    if standardised:
        yield from ["", "Per standard deviation"]
        yield from _table(labels, standardised)


def _table(labels: list[str], rows: Sequence[tuple[str, Sequence[float | None]]]) -> Iterator[str]:
    filled = [(name, [-np.inf if one is None else one for one in row]) for name, row in rows]
    return table_lines(labels, filled)
