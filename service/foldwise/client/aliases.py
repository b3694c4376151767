"""The calls about aliases."""

from foldwise.client.calls import LONG_PAGE, Calls, ModelRef, model_id_of, path_of
from foldwise.client.shapes import parse, request_json
from foldwise.contract.aliases import Alias, AliasChange


class AliasCalls(Calls):
    def aliases(self) -> list[Alias]:
        """Newest first."""
        return list(self._items(Alias, "/v1/aliases", LONG_PAGE))

    def alias(self, name: str) -> Alias:
        """The model that it points at."""
        return self._get(Alias, path_of("aliases", name))

    def set_alias(self, name: str, model: ModelRef, *, expected: ModelRef | None = None) -> Alias:
        """Point it at a model; with `expected`, only if it points at that one now."""
        return self._move("PUT", path_of("aliases", name), expected, model_id=model_id_of(model))

    def roll_back(self, name: str, *, expected: ModelRef | None = None) -> Alias:
        """Undo its newest release."""
        return self._move("POST", path_of("aliases", name, "rollback"), expected)

    def alias_history(self, name: str) -> list[AliasChange]:
        """Its releases and rollbacks, newest first."""
        return list(self._items(AliasChange, path_of("aliases", name, "history"), LONG_PAGE))

    def delete_alias(self, name: str) -> None:
        """Its model stays."""
        self._delete(path_of("aliases", name))

    def _move(self, method: str, path: str, expected: ModelRef | None, **fields: str) -> Alias:
        if expected is not None:
            fields["expected_model_id"] = model_id_of(expected)
        # A repeat could go back twice, undo another's release, or be refused for its own success.
        response = self._connection.send(method, path, body=request_json(fields), repeat="unsafe")
        return parse(Alias, response.content)
