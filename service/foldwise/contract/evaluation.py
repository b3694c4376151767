"""How a job divides its rows into those that train and those that test."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from foldwise.contract.base import Request


class RandomSplits(Request):
    """What the methods that draw their splits have in common."""

    repeats: int = Field(default=1, ge=1, le=10**9, description="Times to draw the splits afresh.")
    stratify: bool = Field(default=True, description="Keep the class shares on every side.")
    duplicates: Literal["auto", "together", "split"] = Field(
        default="auto",
        description="`together` keeps rows with identical features on one side of every split, "
        "and `split` does not. `auto` does when they repeat far more often than chance explains.",
    )


class KFold(RandomSplits):
    """Each row is tested once per repeat, by a model trained on the other folds."""

    method: Literal["kfold"] = "kfold"
    folds: int = Field(default=10, ge=2, le=10**9)


class Holdout(RandomSplits):
    """One random split per repeat."""

    method: Literal["holdout"]
    train_fraction: float = Field(default=0.7, gt=0, lt=1)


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


def _kfold_by_default(evaluation: Any) -> Any:
    return {"method": "kfold", **evaluation} if isinstance(evaluation, dict) else evaluation


Evaluation = Annotated[
    KFold | Holdout | ByColumn | ByTestSet | NoEvaluation,
    Field(discriminator="method"),
    BeforeValidator(_kfold_by_default),
]
