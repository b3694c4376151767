"""The calls about stored models."""

from collections.abc import Iterator
from typing import Any, Literal

from foldwise.client.calls import SHORT_PAGE, Calls, ModelRef, model_id_of, path_of
from foldwise.contract.models import ModelInfo
from foldwise.contract.structure import AnyStructure, Structure


class ModelCalls(Calls):
    def models(self, *, limit: int | None = None) -> Iterator[ModelInfo]:
        """Newest first."""
        return self._items(ModelInfo, "/v1/models", SHORT_PAGE, limit)

    def model(self, model: ModelRef) -> ModelInfo:
        """Its inputs, classes and params, and where it came from."""
        return self._get(ModelInfo, _path(model))

    def structure(self, model: ModelRef, *, tree: int | None = None) -> AnyStructure:
        """What it learned. `tree` picks one of a forest's."""
        by_kind: Any = Structure
        structure: AnyStructure = self._get(by_kind, _path(model, "structure"), tree=tree)
        return structure

    def structure_text(
        self, model: ModelRef, format: Literal["text", "dot"] = "text", *, tree: int | None = None
    ) -> str:
        """The same for reading, or for Graphviz."""
        return self._download(_path(model, "structure"), format=format, tree=tree).decode()

    def request_schema(self, model: ModelRef) -> dict[str, Any]:
        """The JSON Schema of its predict requests."""
        return self._get(dict[str, Any], _path(model, "schema"))

    def example_request(self, model: ModelRef) -> dict[str, Any]:
        """A predict request that works."""
        return self._get(dict[str, Any], _path(model, "example"))

    def pickle(self, model: ModelRef) -> bytes:
        """For `pickle.loads`, in any Python that has Foldwise installed."""
        return self._download(_path(model, "pickle"))

    def delete_model(self, model: ModelRef) -> None:
        """Delete one that no alias points at. Its job's results stay."""
        self._delete(_path(model))


def _path(model: ModelRef, part: str = "") -> str:
    return path_of("models", model_id_of(model), part)
