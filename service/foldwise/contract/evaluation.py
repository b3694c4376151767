"""How a job divides its rows into those that train and those that test."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from foldwise.contract.base import Request

Repeats = Annotated[int, Field(ge=1, le=10**9, description="Times to draw the splits afresh.")]
Fraction = Annotated[float, Field(gt=0, lt=1)]


class Resampling(Request):
    """What the methods that choose their own splits have in common."""

    group_by: str | None = Field(
        default=None,
        description="Rows with one value in this column, such as a patient's, stay on one side of "
        "every split. It is not used as a feature.",
    )
    duplicates: Literal["auto", "together", "split"] = Field(
        default="auto",
        description="`together` keeps rows with identical features on one side of every split, "
        "and `split` does not. `auto` does when they repeat far more often than chance explains.",
    )


class RandomSplits(Resampling):
    """What the methods that deal rows into parts have in common."""

    repeats: Repeats = 1
    stratify: bool = Field(default=True, description="Keep the class shares on every side.")


class KFold(RandomSplits):
    """Each row is tested once per repeat, by a model trained on the other folds."""

    method: Literal["kfold"] = "kfold"
    folds: int = Field(default=10, ge=2, le=10**9)


class Holdout(RandomSplits):
    """One random split per repeat."""

    method: Literal["holdout"]
    train_fraction: Fraction = 0.7


class LeaveOneOut(Resampling):
    """Each row, or each group, is tested by a model trained on all the others."""

    method: Literal["leave_one_out"]


class Bootstrap(Resampling):
    """Each repeat trains on rows drawn with replacement, and tests those never drawn."""

    method: Literal["bootstrap"]
    repeats: Repeats = 100


class InTimeOrder(Request):
    """Each fold tests a stretch of time, with a model trained on all that came before it."""

    method: Literal["time"]
    order_by: str = Field(description="A column of times or numbers. It is not used as a feature.")
    folds: int = Field(default=5, ge=1, le=10**9)
    gap: int = Field(
        default=0, ge=0, le=10**9, description="Rows left unused between training and test."
    )


class ByColumn(Request):
    """Each value of a column is one test fold, in sorted order."""

    method: Literal["column"]
    fold_by: str = Field(description="The column. It is not used as a feature.")


class ByTestSet(Request):
    """Train on the job's dataset and test on another."""

    method: Literal["test_set"]
    dataset_id: str = Field(description="A dataset with the same features and target.")


class NoEvaluation(Request):
    """Only fit the model."""

    method: Literal["none"]


INNER_FOLDS = 3


def _kfold_by_default(evaluation: Any) -> Any:
    return {"method": "kfold", **evaluation} if isinstance(evaluation, dict) else evaluation


def _few_folds_by_default(evaluation: Any) -> Any:
    evaluation = _kfold_by_default(evaluation)
    has_folds = isinstance(evaluation, dict) and evaluation["method"] in ("kfold", "time")
    return {"folds": INNER_FOLDS, **evaluation} if has_folds else evaluation


Splitting = KFold | Holdout | LeaveOneOut | Bootstrap | InTimeOrder
Evaluation = Annotated[
    Splitting | ByColumn | ByTestSet | NoEvaluation,
    Field(discriminator="method"),
    BeforeValidator(_kfold_by_default),
]
InnerEvaluation = Annotated[
    Splitting, Field(discriminator="method"), BeforeValidator(_few_folds_by_default)
]
