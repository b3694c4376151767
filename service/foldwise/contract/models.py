"""Stored models, and predicting with them."""

from datetime import datetime
from typing import Any, Literal, Self

from pydantic import ConfigDict, Field, model_validator

from foldwise.contract.base import Label, Notice, Request, Response, Threshold
from foldwise.contract.datasets import ReadOptions
from foldwise.contract.explanations import AnyExplanation
from foldwise.contract.learners import LearnerChoice
from foldwise.contract.results import Calibrated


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
    cost_matrix: list[list[float]] | None = Field(
        default=None, description="By actual and predicted class. Labels minimise expected cost."
    )
    calibrated: Calibrated = None
    n_components: int | None = Field(
        default=None, description="With a `projection`: the coordinates that the learner sees."
    )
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


class CallOptions(Request):
    """How to answer a predict call. One in the body comes before one in the query."""

    threshold: Threshold = None
    explain: bool = Field(default=False, description="Say why each row gets its answer.")
    id_column: str | None = Field(default=None, description="A column to return as `ids`.")
    on_error: Literal["refuse", "skip"] = Field(
        default="refuse",
        description="`skip` gives a bad row a null prediction, and lists it in `errors`.",
    )


class PredictRequest(CallOptions):
    """Rows to predict, given by row or by column. Columns match by name; others are ignored."""

    rows: list[dict[str, Any]] | None = None
    columns: dict[str, list[Any]] | None = None

    @model_validator(mode="after")
    def _has_one_form(self) -> Self:
        if (self.rows is None) == (self.columns is None):
            raise ValueError('Send either {"rows": [{…}, …]} or {"columns": {"name": […], …}}')
        return self

    def over(self, query: CallOptions) -> CallOptions:
        """The options of the query, with those that are given here in their place."""
        given = self.model_fields_set & CallOptions.model_fields.keys()
        own = {name: value for name in given if (value := getattr(self, name)) is not None}
        return query.model_copy(update=own) if own else query


class PredictOptions(ReadOptions, CallOptions):
    """The query of a predict call: how to answer, and for a file, how it is laid out."""


class RowError(Response):
    """A row that was skipped, and its first fault."""

    row: int = Field(description="Counts the rows sent, from 0.")
    column: str
    code: str
    detail: str


class Predictions(Response):
    """One label and one row of probabilities for each row sent, in order. Null if it is skipped."""

    model_config = ConfigDict(json_schema_serialization_defaults_required=False)

    model_id: str
    classes: list[Label]
    predictions: list[Label | None]
    probabilities: list[list[float] | None] = Field(description="In the order of `classes`.")
    positive_label: Label | None
    threshold: float | None
    warnings: list[Notice]
    ids: list[Any] = Field(default=[], description="Only with `id_column`.")
    explanations: list[AnyExplanation | None] = Field(
        default=[], description="Only with `explain`."
    )
    errors: list[RowError] = Field(default=[], description="Only with `on_error=skip`.")
