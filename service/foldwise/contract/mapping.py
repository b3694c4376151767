"""The jobs that give each row a cluster or coordinates, and their results."""

from typing import Any, Literal

from pydantic import Field

from foldwise.contract.base import Label, Response
from foldwise.contract.projection import Projection, SpaceParams
from foldwise.contract.requests import LearningJob


class MappingJob(LearningJob):
    """A job that places every row of a table. It has no model."""

    target: str | None = Field(
        default=None,
        description="A column of classes. It is no feature, and is returned beside each row as "
        "`label`. Rows without one are placed too.",
    )


class ClusterJob(SpaceParams, MappingJob):
    """Group the rows by kernel k-means. With the linear kernel it is plain k-means."""

    kind: Literal["cluster"]
    clusters: int = Field(default=3, ge=1, le=1000)
    restarts: int = Field(
        default=10, ge=1, le=100, description="Starts by k-means++, of which the best is kept."
    )


class ProjectJob(MappingJob):
    """Give each row coordinates, by kernel PCA or, with a `target`, by the kernel discriminant."""

    kind: Literal["project"]
    projection: Projection


class PlacedRow(Response):
    """One row of the dataset."""

    row: int = Field(description="Counts the dataset's rows from 0.")
    label: Label | None = Field(description="Its class, if the job has a `target`.")
    id: Any = Field(description="The cell of the job's `id_column`.")
    columns: dict[str, Any] = Field(description="The cells of `keep_columns`.")


class ClusteredRow(PlacedRow):
    """A row of a `cluster` job."""

    cluster: int = Field(description="From 0, in the order of the clusters' first rows.")


class ProjectedRow(PlacedRow):
    """A row of a `project` job."""

    coordinates: list[float] = Field(description="One for each component.")


class Overview(Response):
    """What a job found of the table as a whole."""

    n_rows: int
    classes: list[Label] | None = Field(description="Of the `target`, if there is one.")
    n_landmarks: int | None = Field(description="Of the Nyström approximation. Null if exact.")


class Cluster(Response):
    """One group of rows."""

    cluster: int
    size: int
    central_row: int = Field(description="The row that is nearest to the cluster's mean.")
    counts: list[int] | None = Field(description="Its rows by class, in the order of `classes`.")


class Clusters(Overview):
    """Distances are those of the kernel's feature space."""

    clusters: list[Cluster]
    inertia: float = Field(description="The squared distances of rows to their means, added up.")
    total_inertia: float = Field(description="The same with all rows in one cluster.")


class Component(Response):
    """One coordinate."""

    name: str
    explained_variance: float = Field(
        description="Kernel PCA: the variance along it. Discriminant: the variance between "
        "classes, where the regularised variance within them is 1."
    )
    explained_variance_ratio: float | None = Field(
        description="Its share of that in all directions. Null for PCA by an indefinite kernel."
    )


class Components(Overview):
    """The most telling first."""

    components: list[Component]
