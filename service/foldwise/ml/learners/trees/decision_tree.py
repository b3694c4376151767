"""A single tree."""

from typing import Literal

import numpy as np
from pydantic import Field

from foldwise.ml.learners.base import Fitted, Learner
from foldwise.ml.learners.trees.fitted import FittedTrees
from foldwise.ml.learners.trees.grower import Grower, GrowthParams
from foldwise.ml.learners.trees.pruning import prune_pessimistic
from foldwise.ml.preparation.features import Sample
from foldwise.ml.threads import Threads


class DecisionTreeParams(GrowthParams):
    pruning: Literal["none", "pessimistic"] = Field(
        default="pessimistic",
        description="`pessimistic` removes splits that do not lower an upper confidence bound on "
        "the error, as C4.5 does.",
    )
    confidence: float = Field(
        default=0.25, ge=1e-6, le=0.5, description="Of that bound. Lower prunes more."
    )


class DecisionTree(Learner[DecisionTreeParams]):
    """A tree of tests on single features. Pruned by default, so that it stays readable."""

    name = "decision_tree"
    params = DecisionTreeParams
    fitted = FittedTrees

    def fit(self, train: Sample, params: DecisionTreeParams, seed: int, threads: Threads) -> Fitted:
        tree = Grower(train, params).grow(np.ones(len(train.rows), np.uint16), seed=0)
        if params.pruning == "pessimistic":
            tree = prune_pessimistic(tree, train.n_classes, params.confidence)
        return FittedTrees(*tree, train.class_counts)
