"""Boosted trees as a predictor, and as something to read."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from foldwise.contract.explanations import Explanation
from foldwise.contract.structure import AnyStructure
from foldwise.contract.structure.boosting import BoostingStructure
from foldwise.ml.compiled.layout import Floats, Integers
from foldwise.ml.learners.base import Fitted
from foldwise.ml.learners.boosting.ensemble import Ensemble
from foldwise.ml.learners.boosting.library import QUIET_AND_ALONE, load_lightgbm
from foldwise.ml.learners.boosting.recoding import Recoder
from foldwise.ml.learners.log_odds import explain_scores, to_probabilities
from foldwise.ml.structure.naming import Naming
from foldwise.ml.structure.text import importance_lines, text_lines


@dataclass(frozen=True)
class BoostedTrees(Fitted):
    recoder: Recoder
    text: NDArray[np.uint8]  # LightGBM's model, over recoded rows. Empty for a single class.
    ensemble: Ensemble
    scored: Integers
    base: Floats

    @cached_property
    def booster(self) -> Any:
        return load_lightgbm().Booster(model_str=self.text.tobytes().decode())

    def predict(self, values: Floats) -> Floats:
        scores = np.zeros((len(self.scored), len(values)))
        self.ensemble.add_scores(self.recoder.apply(values), scores)
        return to_probabilities(scores, self.scored, self.base)

    def used_features(self, n_features: int) -> NDArray[np.bool_]:
        """Those that some tree splits on."""
        return np.bincount(self.ensemble.splits["feature"], minlength=n_features) > 0

    def explain(self, values: Floats, naming: Naming) -> Sequence[Explanation]:
        if not len(values):
            return []
        terms = np.zeros((len(values), len(self.scored), values.shape[1] + 1))
        if len(self.scored):
            recoded = self.recoder.apply(values)
            shapley = self.booster.predict(recoded, pred_contrib=True, **QUIET_AND_ALONE)
            terms = shapley.reshape(terms.shape)
        terms = terms.transpose(0, 2, 1)
        return explain_scores(terms[0, -1], terms[:, :-1], self.scored, self.base, naming)

    def structure(self, naming: Naming) -> AnyStructure:
        n_trees = len(self.ensemble.roots)
        return BoostingStructure(
            classes=naming.classes,
            n_rounds=n_trees // max(len(self.scored), 1),
            n_trees=n_trees,
            n_leaves=len(self.ensemble.leaves),
            importances=naming.importances(self.ensemble.gains),
        )


@text_lines.register
def _boosting(model: BoostingStructure) -> Iterator[str]:
    yield f"{model.n_rounds:,} rounds: {model.n_trees:,} trees with {model.n_leaves:,} leaves"
    yield from ["", *importance_lines(model.importances)]
