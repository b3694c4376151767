"""What a user may set, and what that means to LightGBM."""

from typing import Any

from pydantic import Field

from foldwise.ml.learners.base import Params
from foldwise.ml.learners.boosting.library import QUIET_AND_ALONE

SMALLEST_SUBSAMPLE = 30
"""LightGBM draws each row by chance, and fails on a draw of none."""


class GradientBoostingParams(Params):
    n_rounds: int = Field(
        default=100, ge=1, le=100_000, description="Each corrects the rounds before it."
    )
    learning_rate: float = Field(
        default=0.1, gt=0, le=1, description="The share of each correction that is applied."
    )
    max_leaves: int = Field(default=31, ge=2, le=131_072, description="Of each tree.")
    max_depth: int | None = Field(
        default=None, ge=1, lt=2**31, description="Of each tree. Null sets no limit."
    )
    min_samples_leaf: int | None = Field(
        default=None,
        ge=1,
        lt=2**30,
        description="The fewest rows in a leaf. Null means a twentieth of the rows, from 1 to 20.",
    )
    l2_regularization: float = Field(
        default=1.0,
        ge=0,
        le=1e12,
        description="Shrinks the leaves' values. At 0, a rare class can make training diverge.",
    )
    subsample: float = Field(
        default=1.0, gt=0, le=1, description="The share of the rows drawn for each round."
    )
    feature_fraction: float = Field(
        default=1.0, gt=0, le=1, description="The share of the features drawn for each tree."
    )

    def smallest_leaf(self, n_rows: int) -> int:
        return self.min_samples_leaf or _usual_leaf(n_rows)

    def most_leaves(self, n_rows: int) -> int:
        by_depth: int = 2 ** min(self.max_depth or 17, 17)
        return max(2, min(self.max_leaves, by_depth, n_rows // self.smallest_leaf(n_rows)))


def binning_settings(n_rows: int, seed: int) -> dict[str, Any]:
    """These depend on no param, so that one binned table serves every candidate."""
    return QUIET_AND_ALONE | {
        "seed": seed % 2**31,
        "deterministic": True,
        "force_row_wise": True,
        "feature_pre_filter": False,
        "min_data_in_bin": 3 if _usual_leaf(n_rows) == 20 else 1,
    }


def training_settings(params: GradientBoostingParams, n_rows: int, n_scored: int) -> dict[str, Any]:
    subsample = min(max(params.subsample, SMALLEST_SUBSAMPLE / n_rows), 1)
    return {
        "objective": "binary" if n_scored == 1 else "multiclass",
        "num_class": n_scored,
        "metric": "none",
        "learning_rate": params.learning_rate,
        "num_leaves": params.most_leaves(n_rows),
        "max_depth": params.max_depth or -1,
        "min_data_in_leaf": params.smallest_leaf(n_rows),
        "lambda_l2": params.l2_regularization,
        "bagging_fraction": subsample,
        "bagging_freq": int(subsample < 1),
        "feature_fraction": params.feature_fraction,
        "min_data_per_group": min(max(n_rows // 20, 1), 100),
        "cat_smooth": _usual_leaf(n_rows) / 2,
        "histogram_pool_size": 512,  # In MB. Unbounded, it is leaves times features times bins.
    }


def _usual_leaf(n_rows: int) -> int:
    """LightGBM's own 20, and its limits on categories, leave a small table without any split."""
    return min(max(n_rows // 20, 1), 20)
