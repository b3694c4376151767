"""The jobs that apply stored models to a dataset."""

from typing import Annotated, Any, Literal

from pydantic import Field, model_validator

from foldwise.contract.base import Label, Threshold
from foldwise.contract.requests import AnyJob, CompareJob
from foldwise.contract.results import MetricName


class ApplyingJob(AnyJob):
    """A job that learns nothing, and scores on the rows that its models did not train on."""

    target: str | None = Field(
        default=None, description="The column of actual classes. Default: the model's target."
    )
    metric: MetricName | None = Field(
        default=None, description="For `summary` and ranking. Default: as in training."
    )
    score_all_rows: bool = Field(
        default=False,
        description="Also score the rows that look like training rows, when you know that they "
        "are new.",
    )


class PredictJob(ApplyingJob):
    """Predict every row of a dataset, in order. Where the target is there, score as well."""

    kind: Literal["predict"]
    model_id: str = Field(description="An id, or an alias, which is resolved at submission.")
    id_column: str | None = Field(
        default=None,
        description="Returned beside each prediction as `id`. Default: the model's, or the sole "
        "identifier.",
    )
    threshold: Threshold = None


class CompareModelsJob(ApplyingJob):
    """Rank stored models on the rows that none of them trained on, and test each pair."""

    kind: Literal["compare"]
    models: Annotated[list[str], Field(min_length=2, max_length=50)] = Field(
        description="Ids, or aliases, which are resolved at submission."
    )
    positive_label: Label | float | None = Field(
        default=None, description="Of two classes, the one to detect. Default: the first model's."
    )

    @model_validator(mode="before")
    @classmethod
    def _refuse_idle_fields(cls, data: Any) -> Any:
        for name, value in data.items() if isinstance(data, dict) else ():
            if name == "learners":
                raise ValueError("Give `learners` to train or `models` to score, not both")
            if name in CompareJob.model_fields and name not in cls.model_fields:
                raise ValueError(f"Stored `models` are scored as they are. Leave out `{name}`")
            if name in ("id_column", "keep_columns") and value:
                raise ValueError(
                    f"A comparison of `models` keeps no predictions. Leave out `{name}`, or "
                    "submit a `predict` job"
                )
        return data
