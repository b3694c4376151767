"""Checking a request's `projection` at submission, and filling in its number of components."""

from foldwise.contract.kernels import refuse_idle_constants
from foldwise.contract.limits import Limits
from foldwise.contract.projection import DiscriminantProjection, Projection
from foldwise.contract.requests import LearningJob
from foldwise.errors import InvalidInput
from foldwise.ml.learners.base import Shape
from foldwise.ml.preparation.inputs import DATE_PARTS
from foldwise.ml.preparation.table import StoredTable

PRINCIPAL_COMPONENTS = 2


def fill_projection(
    asked: Projection, request: LearningJob, table: StoredTable, shape: Shape, limits: Limits
) -> tuple[Projection, Shape]:
    """Also gives the shape that the table has once projected. The features are filled in."""
    refuse_idle_constants([asked])
    n_classes, is_supervised = len(shape.class_counts), isinstance(asked, DiscriminantProjection)
    bounds = [(shape.n_rows - 1, f"{shape.n_rows:,} rows")]
    if is_supervised:
        bounds.append((n_classes - 1, f"the discriminant of {n_classes:,} classes"))
    if asked.kernel == "linear":
        bounds.append((_most_dimensions(request, table, shape), "a linear map of these features"))
    elif asked.landmarks is not None:
        bounds.append((asked.landmarks, f"{asked.landmarks:,} `landmarks`"))
    most, reason = min(bounds)
    default = min(n_classes - 1 if is_supervised else PRINCIPAL_COMPONENTS, most)
    count = asked.components or max(default, 1)
    if count > most:
        raise InvalidInput(
            "too_many_components",
            f"`projection.components` is {count:,}, and {reason} can give at most {most:,}. "
            "Lower it, or leave it out.",
        )
    if count * table.n_rows > limits.max_cells:
        raise InvalidInput(
            "too_many_components",
            f"{count:,} components of {table.n_rows:,} rows are more cells than "
            f"{limits.describe('max_cells')}. Lower `projection.components`.",
        )
    return asked.model_copy(update={"components": count}), Shape(shape.class_counts, count, [])


def _most_dimensions(request: LearningJob, table: StoredTable, shape: Shape) -> int:
    """Having a missing cell is a dimension too."""
    gapped = [
        table.columns[name] for name in request.features or () if table.columns[name].n_missing
    ]
    n_gaps = sum(len(DATE_PARTS) if column.type == "datetime" else 1 for column in gapped)
    return shape.n_numeric + sum(shape.n_categories) + n_gaps
