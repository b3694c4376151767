"""Frames on their way in and out. They travel as Parquet, which polars writes without pyarrow."""

import io
from collections import Counter
from contextlib import suppress
from typing import Any

import numpy as np
import polars as pl

from foldwise.contract.base import Label
from foldwise.contract.models import Predictions
from foldwise.errors import InvalidInput, quoted

_TYPED_OBJECTS: dict[str, Any] = {
    "string": pl.String,
    "bytes": pl.Binary,
    "boolean": pl.Boolean,
    "integer": pl.Int64,
    "floating": pl.Float64,
    "mixed-integer-float": pl.Float64,
    "decimal": pl.Float64,
}


def to_polars(frame: Any) -> pl.DataFrame:
    """The frame's columns under their names as text. A pandas index is no column."""
    if isinstance(frame, pl.DataFrame):
        if pl.Object not in frame.dtypes:
            return frame
        columns = [_spelled(one.to_list()) if one.dtype == pl.Object else one for one in frame]
    else:
        columns = [_from_pandas(column) for _, column in frame.items()]
    names = list(map(str, frame.columns))
    if repeated := [name for name, times in Counter(names).items() if times > 1]:
        raise InvalidInput(
            "duplicate_column", f"Two columns have the name {quoted(repeated[0])}. Rename one."
        )
    return pl.DataFrame(dict(zip(names, columns, strict=True)))


def to_parquet(frame: pl.DataFrame) -> bytes:
    buffer = io.BytesIO()
    frame.write_parquet(buffer, compression="lz4", statistics=False)
    return buffer.getvalue()


def _from_pandas(column: Any) -> pl.Series:
    import pandas as pd

    dtype = column.dtype
    if isinstance(dtype, pd.CategoricalDtype):
        return _from_categorical(column)
    if isinstance(dtype, pd.DatetimeTZDtype):
        return _from_pandas(column.dt.tz_convert(None))
    if isinstance(dtype, np.dtype) and dtype.kind in "mM":
        return pl.Series(column.dt.as_unit("us").to_numpy())
    if isinstance(dtype, np.dtype) and dtype.kind in "biuf":
        return pl.Series(column.to_numpy(), nan_to_null=True)
    if dtype.kind in "biuf" and hasattr(dtype, "numpy_dtype"):
        filled = pl.Series(column.to_numpy(dtype.numpy_dtype, na_value=dtype.numpy_dtype.type(0)))
        return filled.set(pl.Series(column.isna().to_numpy()), None)
    cells = column.to_numpy(dtype=object)
    with suppress(TypeError):  # Text with no gap is commonest, and looking for gaps is slow.
        return pl.Series(cells.tolist(), dtype=pl.String)
    is_missing = column.isna().to_numpy()
    kind = pd.api.types.infer_dtype(cells[~is_missing])
    cells = np.where(is_missing, np.array(None), cells).tolist()
    with suppress(TypeError, ValueError, OverflowError):
        if kind in ("date", "datetime", "datetime64"):
            return _from_pandas(pd.Series(pd.to_datetime(cells, utc=True)))
        if kind in _TYPED_OBJECTS:
            return pl.Series(cells, dtype=_TYPED_OBJECTS[kind])
    return _spelled(cells)


def _from_categorical(column: Any) -> pl.Series:
    values = _from_pandas(column.cat.categories.to_series())
    if values.dtype != pl.Boolean:
        values = values.cast(pl.String)
        values = values.cast(pl.Enum(values.unique(maintain_order=True).drop_nulls()))
    codes = pl.Series(column.cat.codes.to_numpy())
    return values.gather(codes.set(codes < 0, None))


def _spelled(cells: list[Any]) -> pl.Series:
    return pl.Series([cell if cell is None else str(cell) for cell in cells], dtype=pl.String)


def from_answer(answer: Predictions, frame: Any, id_column: str | None) -> Any:
    """The answer as a frame of the kind of `frame`, row for row."""
    columns: dict[str, Any] = {"label": answer.predictions}
    for label, values in zip(answer.classes, _probabilities(answer).T, strict=True):
        columns[f"probability_{label}"] = values
    if id_column is not None:
        columns["id"] = _ids(answer, frame, id_column)
    if "errors" in answer.model_fields_set:
        details = {error.row: error.detail for error in answer.errors}
        columns["error"] = list(map(details.get, range(len(answer.predictions))))
    if "explanations" in answer.model_fields_set:
        columns["explanation"] = answer.explanations
    kind = type(answer.classes[0])
    if isinstance(frame, pl.DataFrame):
        types: dict[str, Any] = {"label": kind, "error": pl.String, "explanation": pl.Object}
        return pl.DataFrame(
            pl.Series(name, cells, types.get(name), nan_to_null=True)
            for name, cells in columns.items()
        )
    import pandas as pd

    if answer.errors and kind is not str:  # Or a gap would turn whole numbers into floats.
        columns["label"] = pd.array(answer.predictions, "boolean" if kind is bool else "Int64")
    return pd.DataFrame(columns, index=frame.index)


def _probabilities(answer: Predictions) -> Any:
    """(rows, classes), with NaN for a row that was skipped."""
    gap = [np.nan] * len(answer.classes)
    cells = (cell for row in answer.probabilities for cell in row or gap)
    return np.fromiter(cells, np.float64).reshape(-1, len(gap))


def _ids(answer: Predictions, frame: Any, id_column: str) -> Any:
    """The caller's own cells, which keep their type, unless the service knows another name."""
    if id_column not in frame.columns:
        return answer.ids
    return (
        frame.get_column(id_column) if isinstance(frame, pl.DataFrame) else frame[id_column].array
    )


def read_predictions(parquet: bytes, classes: list[Label], with_ids: bool) -> dict[str, Any]:
    """The fields of `Predictions` that a predict job's download holds."""
    frame = pl.read_parquet(parquet)
    first = frame.columns.index("label") + 1
    fields = {
        "predictions": frame["label"].to_list(),
        "probabilities": frame[:, first : first + len(classes)].to_numpy().tolist(),
    }
    return fields | {"ids": frame["id"].to_list()} if with_ids else fields
