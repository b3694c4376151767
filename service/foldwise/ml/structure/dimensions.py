"""The dimensions of points in space, in the user's names."""

from typing import Any

import numpy as np

from foldwise.contract.structure.linear import Coefficient
from foldwise.contract.structure.svm import Weight
from foldwise.ml.compiled.layout import Floats
from foldwise.ml.preparation.vectors import MISSING_CODE, Vectoriser
from foldwise.ml.structure.naming import Naming, spell, spell_feature


def describe_dimension(vectoriser: Vectoriser, dimension: int, naming: Naming) -> dict[str, Any]:
    """The fields that say which number, category or missing cell a weight is of."""
    place = dimension - len(vectoriser.numeric)
    if place < 0:
        feature = naming.features[vectoriser.numeric[dimension]]
        return dict(feature) | {"of": "number", "mean": vectoriser.mean[dimension]}
    owner, code = vectoriser.hot_feature[place], vectoriser.hot_code[place]
    if code == MISSING_CODE:
        return dict(naming.features[owner]) | {"of": "missing"}
    category = naming.category(owner, code)
    return dict(naming.features[owner]) | {"of": "category", "category": category}


def in_column_units(
    vectoriser: Vectoriser, weights: Floats, intercepts: Floats
) -> tuple[Floats, Floats]:
    """(dimensions, functions) and (functions,), for cells that are neither centred nor scaled."""
    per_unit, first = weights.copy(), len(vectoriser.numeric)
    with np.errstate(over="ignore"):
        per_unit[:first] /= vectoriser.spread[:, None]
    return per_unit, intercepts - (vectoriser.centre / vectoriser.spread) @ weights[:first]


def spell_dimension(weight: Coefficient | Weight) -> str:
    name = spell_feature(weight)
    if weight.category is not None:
        return f"{name} = {spell(weight.category)}"
    return f"{name} IS MISSING" if weight.of == "missing" else name
