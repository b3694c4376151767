"""The calls about datasets."""

from collections.abc import Iterator, Mapping
from typing import Any

from foldwise.client.calls import (
    LONG_PAGE,
    SHORT_PAGE,
    Calls,
    DatasetRef,
    ModelRef,
    id_of,
    model_id_of,
    path_of,
)
from foldwise.client.connection import FILE
from foldwise.client.failures import warn
from foldwise.client.shapes import parse
from foldwise.client.sources import File, Frame, file_name, is_dataset_id, opened
from foldwise.contract.datasets import ColumnType, Dataset
from foldwise.contract.feature_scores import FeatureScore

type Data = DatasetRef | File | Frame
"""A stored dataset, or a table to upload first."""


class DatasetCalls(Calls):
    def upload(
        self,
        table: File | Frame,
        *,
        name: str | None = None,
        types: Mapping[str, ColumnType] | None = None,
        like: Dataset | ModelRef | None = None,
        **options: Any,
    ) -> Dataset:
        """Store a file or a frame. `options` are those of `UploadOptions`, such as `delimiter`."""
        if like is not None:
            options["like"] = like.id if isinstance(like, Dataset) else model_id_of(like)
        if types:
            given = options.get("type") or []
            typed = [f"{column}:{kind}" for column, kind in types.items()]
            options["type"] = [given, *typed] if isinstance(given, str) else [*given, *typed]
        query = {"name": name or file_name(table), **options}
        with opened(table) as file:
            response = self._connection.send("POST", "/v1/datasets", query, file, FILE, "keyed")
        return parse(Dataset, response.content)

    def datasets(self, *, limit: int | None = None) -> Iterator[Dataset]:
        """Newest first."""
        return self._items(Dataset, "/v1/datasets", SHORT_PAGE, limit)

    def dataset(self, dataset: DatasetRef) -> Dataset:
        """Its columns, their types and profiles, and how its file was read."""
        return self._get(Dataset, path_of("datasets", dataset))

    def rows(self, dataset: DatasetRef, *, limit: int | None = None) -> Iterator[dict[str, Any]]:
        """The rows as they were understood."""
        return self._items(dict[str, Any], path_of("datasets", dataset, "rows"), 1000, limit)

    def feature_scores(
        self, dataset: DatasetRef, target: str, **options: Any
    ) -> list[FeatureScore]:
        """How much each column says about `target`, best first. See `FeatureScoreOptions`."""
        path = path_of("datasets", dataset, "feature-scores")
        return list(self._items(FeatureScore, path, LONG_PAGE, target=target, **options))

    def delete_dataset(self, dataset: DatasetRef) -> None:
        """Its jobs' results and models stay."""
        self._delete(path_of("datasets", dataset))

    def _stored(self, data: Data, like: ModelRef | None) -> str:
        """The id of the dataset that it is, or that it becomes."""
        stored: Any = data
        if not isinstance(data, Dataset) and not is_dataset_id(data):
            stored = self.upload(data, like=like)
            for notice in stored.warnings:
                warn(notice)
        return id_of(stored)
