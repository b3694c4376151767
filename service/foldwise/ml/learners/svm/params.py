"""The SVM's params, and the tables that are too large for them."""

from typing import Literal

import numpy as np
from pydantic import Field

from foldwise.contract.kernels import KernelParams
from foldwise.errors import InvalidInput
from foldwise.ml.learners.base import Params, Shape

MOST_COEFFICIENTS = 50_000_000
"""One for each row and class, or for each machine and dimension: 400 MB in each running fold."""
MOST_WORK = 5e12
"""Pairs of rows that meet in a machine, times what a pair costs: a few minutes for one fit."""
MOST_JOB_WORK = 200 * MOST_WORK
"""That of all of a job's fits: more than its default time limit has room for."""
_CURVE_COST = 16  # In columns.


class SvmParams(KernelParams, Params):
    C: float = Field(
        default=1.0,
        ge=1e-12,
        le=1e12,
        description="The cost of a row inside the margin. Larger fits the training rows closer.",
    )
    hard_margin: bool = Field(
        default=False,
        description="Allow no row inside the margin. Classes that overlap are then an error.",
    )
    multiclass: Literal["ovo", "ovr"] = Field(
        default="ovo",
        description="A machine for each pair of classes, or for each class against the rest.",
    )


def check_size(params: SvmParams, shape: Shape) -> None:
    """Refuse what would not fit in memory, or would take hours to cross-validate."""
    n_rows, n_classes = shape.n_rows, len(shape.class_counts)
    is_pairwise = params.multiclass == "ovo" or n_classes == 2
    n_machines = n_classes * (n_classes - 1) // 2 if is_pairwise else n_classes
    if n_rows * n_classes > MOST_COEFFICIENTS:
        raise InvalidInput(
            "model_too_large",
            f"An SVM keeps a coefficient for each of {n_rows:,} rows and {n_classes:,} classes, "
            f"past its limit of {MOST_COEFFICIENTS:,}. Use `logistic_regression` or "
            "`random_forest`, or fewer rows.",
        )
    if params.kernel == "linear":
        n_dimensions = shape.n_numeric + sum(shape.n_categories)
        if n_machines * n_dimensions > MOST_COEFFICIENTS:
            raise InvalidInput(
                "model_too_large",
                f"A linear SVM keeps a weight for each of {n_machines:,} machines and "
                f"{n_dimensions:,} numbers and categories, past its limit of "
                f"{MOST_COEFFICIENTS:,}. {'Set `multiclass` to ovr, or ' * is_pairwise}`exclude` "
                "the columns with the most categories.",
            )
        return
    own = float(np.square(shape.class_counts, dtype=np.float64).sum())
    n_pairs = n_rows**2 + (n_classes - 2) * own if is_pairwise else n_classes * n_rows**2
    n_columns = shape.n_numeric + len(shape.n_categories)
    if (work := n_pairs * (n_columns + _CURVE_COST)) > MOST_WORK:
        raise InvalidInput(
            "too_large_for_learner",
            f"The time of an SVM with the {params.kernel} kernel grows with the square of the "
            f"rows, and {n_rows:,} could take hours. With these columns and classes it takes up "
            f"to {int(n_rows * (MOST_WORK / work) ** 0.5):,}. Set `kernel` to linear, "
            f"{'' if is_pairwise else 'set `multiclass` to ovo, '}or use `gradient_boosting`.",
        )
    if work * shape.n_fits > MOST_JOB_WORK:
        raise InvalidInput(
            "too_large_for_learner",
            f"The job would fit an SVM with the {params.kernel} kernel {shape.n_fits:,} times on "
            f"up to {n_rows:,} rows, which could take days. It has room for "
            f"{int(MOST_JOB_WORK / work):,} fits. Use fewer folds, repeats or candidates, or set "
            "`kernel` to linear.",
        )
