"""The class probabilities that a generative model starts from."""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from foldwise.errors import InvalidInput, listed
from foldwise.ml.compiled.layout import Floats, Integers
from foldwise.ml.learners.base import Params
from foldwise.ml.preparation.features import Sample
from foldwise.ml.preparation.target import Target

Priors = Annotated[
    Literal["empirical", "uniform"] | dict[str, Annotated[float, Field(gt=0, le=1e12)]],
    Field(description="The training rows' class shares, equal shares, or a weight for each label."),
]


def priors_of(params: Params) -> Priors:
    """A learner without that param goes by the class shares."""
    return getattr(params, "priors", "empirical")


def in_class_order(priors: Priors, target: Target) -> Priors:
    """Weights with one entry for each class, in order, however the request spelled the labels."""
    if isinstance(priors, str):
        return priors
    weights = {target.find(label): weight for label, weight in priors.items()}
    if len(weights) != len(priors) or len(weights) != len(target.classes):
        raise InvalidInput(
            "invalid_priors", f"`priors` needs one weight for each of {listed(target.classes, 20)}."
        )
    return {str(label): weights[place] for place, label in enumerate(target.classes)}


def log_priors(priors: Priors, train: Sample) -> Floats:
    """From priors that are `in_class_order`."""
    return log_priors_of(priors, train.class_counts, train.class_weights)


def log_priors_of(priors: Priors, counts: Integers, class_weights: Floats | None) -> Floats:
    """From (..., classes) of training rows. A class that has none is ruled out.

    Class weights change the empirical shares alone. Given priors already say what a class weighs.
    """
    if isinstance(priors, dict):
        weights = np.array(list(priors.values())) * (counts > 0)
    elif priors == "uniform":
        weights = counts > 0
    else:
        weights = counts if class_weights is None else counts * class_weights
    with np.errstate(divide="ignore"):
        return np.asarray(np.log(weights / weights.sum(axis=-1, keepdims=True)))
