"""As much of a model's structure as a reader can use, and none of its training rows."""

from typing import Any

from foldwise.contract.structure import AnyStructure
from foldwise.contract.structure.bayes import BayesStructure
from foldwise.contract.structure.discriminant import DiscriminantStructure
from foldwise.contract.structure.linear import LinearStructure
from foldwise.contract.structure.mixture import MixtureStructure
from foldwise.contract.structure.svm import SvmStructure
from foldwise.contract.structure.trees import RulesStructure, TreeStructure

_MOST_ITEMS = 5000
_MOST_NUMBERS = 200_000
_MOST_FEATURES = 100


def outline(whole: AnyStructure) -> tuple[AnyStructure, bool]:
    """The part to show, and whether something that would have been shown is left out."""
    if isinstance(whole, SvmStructure):
        return whole.model_copy(update={"support_vectors": []}), False
    if isinstance(whole, DiscriminantStructure) and whole.linear:
        linear, is_cut = outline(whole.linear)
        return whole.model_copy(update={"linear": linear}), is_cut
    kept = _kept(whole, min(_MOST_ITEMS, _MOST_NUMBERS // len(whole.classes)))
    is_cut = any(items != getattr(whole, name) for name, items in kept.items())
    return whole.model_copy(update=kept), is_cut


def _kept(whole: AnyStructure, most: int) -> dict[str, list[Any]]:
    match whole:
        case TreeStructure(nodes=nodes) if len(nodes) > most:
            too_deep = sorted(node.depth for node in nodes)[most]
            return {"nodes": [node for node in nodes if node.depth < too_deep]}
        case RulesStructure(rules=rules):
            return {"rules": rules[:most]}
        case LinearStructure(coefficients=terms) if len(terms) > most:
            ranked = sorted(terms, key=lambda term: -max(map(abs, term.standardised)))
            return {"coefficients": ranked[:most]}
        case BayesStructure(features=features) | MixtureStructure(features=features):
            rows = most // max(min(len(features), _MOST_FEATURES), 1)
            return {
                "features": [
                    feature.model_copy(update={"table": feature.table and feature.table[:rows]})
                    for feature in features[:_MOST_FEATURES]
                ]
            }
    return {}
