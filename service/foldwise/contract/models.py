"""Stored models, and predicting with them."""

from datetime import datetime
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from foldwise.contract.base import Label, Notice, Request, Response, Threshold
from foldwise.contract.datasets import ReadOptions
from foldwise.contract.learners import LearnerChoice


class ModelInput(Response):
    """A column that every row to predict must have. Its cell may be null."""

    name: str
    type: Literal["numeric", "categorical", "datetime"]
    n_categories: int | None
    categories: list[str] | None = Field(description="Those seen in training; the first 100.")


class ModelDescription(Response):
    """What a model takes and gives."""

    learner: LearnerChoice
    target: str
    classes: list[Label]
    positive_label: Label | None
    threshold: float | None = Field(description="Two classes: positive from this probability.")
    inputs: list[ModelInput]
    n_rows: int = Field(description="The rows that it trained on.")
    versions: dict[str, str] = Field(description="Of Foldwise and the model format, when made.")


class ModelInfo(ModelDescription):
    """A stored model. It outlives its job and its dataset."""

    id: str
    job_id: str
    dataset_id: str
    size_bytes: int
    created_at: datetime


class PredictRequest(Request):
    """Rows to predict, given by row or by column. Columns match by name; others are ignored."""

    rows: list[dict[str, Any]] | None = None
    columns: dict[str, list[Any]] | None = None
    threshold: Threshold = None

    @model_validator(mode="after")
    def _has_one_form(self) -> Self:
        if (self.rows is None) == (self.columns is None):
            raise ValueError('Send either {"rows": [{…}, …]} or {"columns": {"name": […], …}}')
        return self


class PredictOptions(ReadOptions):
    """The query of a predict call. All but `threshold` are about a file."""

    threshold: Threshold = None


class Predictions(Response):
    """One label and one row of probabilities for each row sent, in order."""

    model_id: str
    classes: list[Label]
    predictions: list[Label]
    probabilities: list[list[float]] = Field(description="In the order of `classes`.")
    positive_label: Label | None
    threshold: float | None
    warnings: list[Notice]
