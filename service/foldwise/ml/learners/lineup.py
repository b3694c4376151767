"""The learners that a comparison tries when it is given none."""

from foldwise.contract.learners import LearnerChoice
from foldwise.errors import InvalidInput
from foldwise.ml.learners import LEARNERS
from foldwise.ml.learners.base import Shape

_ALWAYS = ["naive_bayes", "logistic_regression", "decision_tree"]
_ENSEMBLES = ["random_forest", "gradient_boosting"]
_PAIRWISE = ["knn", "svm"]


def line_up(shape: Shape, must_select: bool) -> list[LearnerChoice]:
    """Simple ones first, so that they win a tie. Those that would take too long are left out."""
    names = [*_ALWAYS, *(_PAIRWISE if shape.n_rows <= 10_000 else []), *_ENSEMBLES]
    return [LearnerChoice(name=name) for name in names if _can_run(name, shape, must_select)]


def lineup_folds(n_cells: int) -> int:
    """A large table's scores are steady with fewer folds."""
    return 10 if n_cells <= 250_000 else 5 if n_cells <= 5_000_000 else 3


def _can_run(name: str, shape: Shape, must_select: bool) -> bool:
    if name not in LEARNERS:
        return False
    learner = LEARNERS[name]
    try:
        learner.check(learner.params(), shape)
    except InvalidInput:
        return False
    return learner.selects_features or not must_select
