"""A job's stored predictions: row by row, and counted in a confusion matrix."""

from typing import Any, Literal

from pydantic import Field

from foldwise.contract.base import Label, Paging, Request, Response, Threshold


class FoldChoice(Request):
    """Which test predictions to use."""

    fold: int | None = Field(
        default=None, ge=0, lt=2**31, description="One fold, from 0. Default: all."
    )


class MatrixOptions(FoldChoice):
    threshold: Threshold = None


class ConfusionMatrix(Response):
    """Test predictions, counted by actual class (rows) and predicted class (columns)."""

    classes: list[Label]
    counts: list[list[int]]
    threshold: float | None = Field(
        description="The one asked for, or the final model's. If it was tuned and none is asked "
        "for, each fold is counted at its own."
    )


class OutOfFoldPrediction(Response):
    """A row as predicted by a model that did not train on it, or by a predict job's model."""

    row: int = Field(description="Counts the tested dataset's rows from 0.")
    fold: int | None = Field(
        description="Null for a predict job, and for a bootstrap, whose repeats are averaged."
    )
    actual: Label | None = Field(description="Null where a predict job's row has none.")
    label: Label
    probabilities: list[float] = Field(description="In the order of the job's `classes`.")
    scored: bool = Field(default=True, description="Whether it counts towards the metrics.")
    id: Any = Field(default=None, description="The cell of the job's `id_column`.")
    columns: dict[str, Any] = Field(default={}, description="The cells of `keep_columns`.")


class PredictionPaging(Paging):
    """Which predictions to return, and in what form."""

    format: Literal["json", "csv", "parquet"] = Field(
        default="json", description="`csv` and `parquet` give all of them as one file."
    )
