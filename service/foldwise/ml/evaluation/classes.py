"""The one list of classes, and the one way to score, that several stored models share."""

from collections.abc import Sequence

import numpy as np

from foldwise.cells.categories import as_labels
from foldwise.cells.coder import Coder
from foldwise.errors import InvalidInput, listed
from foldwise.ml.compiled.layout import Integers
from foldwise.ml.decision import Decision

Costs = tuple[tuple[float, ...], ...]


def all_classes(targets: Sequence[Coder]) -> Coder:
    """A coder for every class that any of the `targets` has."""
    joined = max(targets, key=lambda coder: len(coder.categories))
    for coder in targets:
        codes = joined.encode_values(coder.categories)
        known = codes[codes >= 0]
        if not len(known) or len(set(known)) < len(known):
            raise InvalidInput(
                "different_classes",
                f"One model has the classes {listed(joined.labels())} and another has "
                f"{listed(coder.labels())}, which cannot be matched. Compare models that predict "
                "the same thing.",
            )
        if extra := [coder.categories[place] for place in np.flatnonzero(~(codes >= 0))]:
            texts, rule = [*joined.categories, *extra], joined.rule.changed(boolean=False)
            ordered = [text for _, text in sorted(zip(as_labels(texts, rule), texts, strict=True))]
            joined = Coder(name=joined.name, type=joined.type, categories=tuple(ordered), rule=rule)
    return joined


def places_in(joined: Coder, own: Coder) -> Integers:
    """Where each of a model's classes stands among all."""
    return joined.encode_values(own.categories).astype(np.int64)


def costs_in(joined: Coder, own: Coder, decision: Decision) -> Costs | None:
    """A model's costs in the order of all classes, if it has some for each."""
    if decision.cost_matrix is None or len(own.categories) < len(joined.categories):
        return None
    order = np.argsort(places_in(joined, own))
    return tuple(map(tuple, decision.cost_matrix[np.ix_(order, order)].tolist()))
