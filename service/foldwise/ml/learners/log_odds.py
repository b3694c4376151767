"""Scores whose softmax is the probabilities, as logistic regression and boosting give them."""

from typing import NamedTuple

import numpy as np

from foldwise.contract.explanations import Contributions
from foldwise.ml.compiled.layout import Floats, Integers
from foldwise.ml.compiled.linear.softmax import fill_softmax
from foldwise.ml.preparation.features import Sample
from foldwise.ml.structure.naming import Naming


class ScoredClasses(NamedTuple):
    """Which classes need a score. Of two, the first stays at 0, and so does a class alone."""

    scored: Integers
    base: Floats  # (classes,): 0, or minus infinity for a class without training rows.
    labels: Integers  # Each row's place among the classes that are present.


def scored_classes(train: Sample) -> ScoredClasses:
    is_present = train.class_counts > 0
    present = np.flatnonzero(is_present)
    return ScoredClasses(
        scored=present if len(present) > 2 else present[1:],
        base=np.where(is_present, 0.0, -np.inf),
        labels=(np.cumsum(is_present) - 1)[train.labels],
    )


def to_probabilities(scores: Floats, scored: Integers, base: Floats) -> Floats:
    """From (scored classes, rows), to be added to `base`, to (rows, classes)."""
    probabilities = np.empty((scores.shape[1], len(base)))
    fill_softmax(scores, scored, base, probabilities)
    return probabilities


def by_class(terms: Floats, scored: Integers, naming: Naming) -> Floats:
    """From (..., scored classes) to (..., classes). Of two, the positive class gets the score."""
    if len(naming.classes) == 2 and naming.decision.positive == 0:
        terms, scored = 0.0 - terms, 1 - scored
    spread = np.zeros((*terms.shape[:-1], len(naming.classes)))
    spread[..., scored] = terms
    return spread


def explain_scores(
    intercepts: Floats, terms: Floats, scored: Integers, base: Floats, naming: Naming
) -> list[Contributions]:
    """From (scored classes,) and (rows, features, scored classes)."""
    start = base + by_class(intercepts, scored, naming)
    return naming.contributions("score", start, by_class(terms, scored, naming))
