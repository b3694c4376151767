"""The registry. Validation, OpenAPI and the contract tests all follow from it."""

from typing import Any

from foldwise.contract.learners import LearnerChoice
from foldwise.contract.validation import validated
from foldwise.errors import InvalidInput, quoted, suggestion
from foldwise.ml.learners.base import Learner, Params
from foldwise.ml.learners.bayes.naive_bayes import NaiveBayes
from foldwise.ml.learners.boosting.gradient_boosting import GradientBoosting
from foldwise.ml.learners.discriminant.kernel_discriminant import KernelDiscriminant
from foldwise.ml.learners.logistic.logistic_regression import LogisticRegression
from foldwise.ml.learners.majority import Majority
from foldwise.ml.learners.mixture.gmm import Gmm
from foldwise.ml.learners.neighbours.knn import Knn
from foldwise.ml.learners.rules.covering_rules import CoveringRules
from foldwise.ml.learners.rules.tree_rules import TreeRules
from foldwise.ml.learners.svm.svm import Svm
from foldwise.ml.learners.trees.decision_tree import DecisionTree
from foldwise.ml.learners.trees.random_forest import RandomForest

_ALL: list[Learner[Any]] = [
    Majority(),
    NaiveBayes(),
    Svm(),
    KernelDiscriminant(),
    Gmm(),
    Knn(),
    DecisionTree(),
    TreeRules(),
    CoveringRules(),
    RandomForest(),
    GradientBoosting(),
    LogisticRegression(),
]
LEARNERS = {learner.name: learner for learner in _ALL}


def choose_learner(choice: LearnerChoice) -> tuple[Learner[Any], Params]:
    """The learner that a request names, and its params with the defaults filled in."""
    if choice.name not in LEARNERS:
        raise InvalidInput(
            "unknown_learner",
            f"There is no learner {quoted(choice.name)}. {suggestion(choice.name, LEARNERS)}",
        )
    learner = LEARNERS[choice.name]
    return learner, validated(learner.params, choice.params, "learner", "params")
