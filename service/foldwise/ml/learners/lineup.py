"""The learners that a comparison tries when it is given none."""

from foldwise.contract.learners import LearnerChoice
from foldwise.errors import InvalidInput
from foldwise.ml.learners import LEARNERS
from foldwise.ml.learners.base import Shape


def line_up(shape: Shape, must_select: bool) -> list[LearnerChoice]:
    """Simple ones first, so that they win a tie. Those that would take too long are left out."""
    n_rows, n_features = shape.n_rows, shape.n_numeric + len(shape.n_categories)
    n_cells, n_classes = n_rows * n_features, len(shape.class_counts)
    # Rough seconds for one fit. They are not timed, so that the same table gets the same line-up.
    seconds = {
        "naive_bayes": 0,
        "logistic_regression": n_cells * n_classes * 1e-7,
        "decision_tree": 0,
        "knn": n_rows**2 * n_features * 2e-11,
        "svm": n_rows**2 * (n_features + 10) * 1e-10 + n_classes**2 * 1e-5,
        "random_forest": 0,
        "gradient_boosting": (n_classes if n_classes > 2 else 1) * (n_cells * 8e-7 + 0.03),
    }
    allowed = 3 + n_cells * 3e-6  # About that of a forest, which grows only with the table.
    names = [name for name in seconds if seconds[name] <= allowed]
    return [LearnerChoice(name=name) for name in names if _can_run(name, shape, must_select)]


def lineup_folds(n_cells: int) -> int:
    """A large table's scores are steady with fewer folds."""
    return 10 if n_cells <= 250_000 else 5 if n_cells <= 5_000_000 else 3


def _can_run(name: str, shape: Shape, must_select: bool) -> bool:
    learner = LEARNERS[name]
    try:
        learner.check(learner.params(), shape)
    except InvalidInput:
        return False
    return learner.selects_features or not must_select
