"""Predicting with a stored model, from JSON or from a file."""

from pathlib import Path
from typing import Any

from foldwise.contract.models import Predictions, PredictOptions, PredictRequest
from foldwise.errors import TooLarge
from foldwise.ingest.table import read_cells
from foldwise.ml.model import Model
from foldwise.operations.models import open_model, training_file_reading
from foldwise.operations.service import Service


def from_json(
    service: Service, model_id: str, request: PredictRequest, threshold: float | None
) -> Predictions:
    """A threshold in the request comes before the one given beside it."""
    model_id, model = open_model(service, model_id)
    table = request.columns if request.rows is None else request.rows
    threshold = threshold if request.threshold is None else request.threshold
    return _predict(service, model_id, model, table, threshold)


def from_file(service: Service, model_id: str, path: Path, options: PredictOptions) -> Predictions:
    """The file is read as an upload is, and its cells as the training file's were."""
    model_id, model = open_model(service, model_id)
    like = training_file_reading(service, model_id)
    cells = read_cells(path, options.layout(), service.settings, like, model.header.target.name)
    predicted = _predict(service, model_id, model, cells, options.threshold)
    return predicted.model_copy(update={"warnings": cells.warnings + predicted.warnings})


def _predict(
    service: Service, model_id: str, model: Model, table: Any, threshold: float | None
) -> Predictions:
    n_rows = len(table) if isinstance(table, list) else max(map(len, table.values()), default=0)
    if n_rows > service.settings.max_predict_rows:
        raise TooLarge(
            "too_many_rows",
            f"{n_rows:,} rows are past {service.settings.describe('max_predict_rows')} for one "
            "call. Send them in parts.",
        )
    decision = model.header.decision.at(threshold)
    probabilities, warnings = model.probabilities(table)
    return Predictions.model_construct(
        model_id=model_id,
        classes=model.classes,
        predictions=model.classes_[decision.decide(probabilities)].tolist(),
        probabilities=probabilities.tolist(),
        positive_label=model.positive_label,
        threshold=decision.threshold,
        warnings=warnings,
    )
