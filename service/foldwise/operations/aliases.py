"""Releasing a model under an alias, and going back."""

from sqlalchemy import Connection, delete, insert, select, update

from foldwise.contract.aliases import Alias, AliasAction, AliasChange, AliasTarget, Rollback
from foldwise.contract.base import Page, Paging
from foldwise.errors import Conflict, InvalidInput, NotFound, quoted
from foldwise.operations.model_cache import locate
from foldwise.operations.models import changing_names
from foldwise.operations.service import Service
from foldwise.store.clock import Now
from foldwise.store.names import ALIAS_NAME, find_alias
from foldwise.store.records import Record, newest_first
from foldwise.store.tables import alias_changes, aliases


def get(service: Service, name: str) -> Alias:
    with service.database.read() as connection:
        return _from_record(_require(connection, service.workspace, name))


def list_all(service: Service, paging: Paging) -> Page[Alias]:
    with service.database.read() as connection:
        return newest_first(connection, service.workspace, aliases, paging, _from_record)


def history(service: Service, name: str, paging: Paging) -> Page[AliasChange]:
    with service.database.read() as connection:
        is_own = alias_changes.c.alias == _require(connection, service.workspace, name).position
        return newest_first(
            connection, service.workspace, alias_changes, paging, _change_from_record, [is_own]
        )


def point(service: Service, name: str, target: AliasTarget) -> Alias:
    """Create or move an alias. Pointing it where it points already changes nothing."""
    if not ALIAS_NAME.fullmatch(name):
        raise InvalidInput(
            "invalid_alias",
            f"{quoted(name)} cannot be an alias. Use up to 64 letters, digits, `_`, `.` or `-`, "
            "beginning with a letter or a digit, and not with `mod_` as model ids do.",
        )
    # Callers are not to wait for the model to load, nor be given one that cannot be.
    service.models.open(service.workspace, target.model_id)
    with changing_names(service) as connection:
        alias = find_alias(connection, service.workspace, name)
        model_id = locate(connection, service.workspace, target.model_id).id
        _check_expected(connection, service.workspace, name, alias, target.expected_model_id)
        if alias is None or alias.model_id != model_id:
            alias = _move(connection, service.workspace, name, alias, model_id, "release")
        return _from_record(alias)


def roll_back(service: Service, name: str, request: Rollback) -> Alias:
    """Undo the newest release that still stands, so that a second call goes further back."""
    with changing_names(service) as connection:
        alias = _require(connection, service.workspace, name)
        _check_expected(connection, service.workspace, name, alias, request.expected_model_id)
        *earlier, _ = _standing_releases(connection, alias)
        if not earlier:
            raise Conflict(
                "no_earlier_model",
                f"The alias {quoted(name)} is at its first release, so there is none to undo.",
            )
        try:
            locate(connection, service.workspace, earlier[-1])
        except NotFound:
            raise Conflict(
                "earlier_model_deleted",
                f"Before this release {quoted(name)} pointed at {earlier[-1]}, which has been "
                f"deleted. Choose another model with PUT /v1/aliases/{name}.",
            ) from None
        return _from_record(
            _move(connection, service.workspace, name, alias, earlier[-1], "rollback")
        )


def remove(service: Service, name: str) -> None:
    with changing_names(service) as connection:
        position = _require(connection, service.workspace, name).position
        connection.execute(delete(aliases).where(aliases.c.position == position))


def _require(connection: Connection, workspace: str, name: str) -> Record:
    if (alias := find_alias(connection, workspace, name)) is None:
        raise NotFound(
            "alias_not_found",
            f"There is no alias {quoted(name)}. GET /v1/aliases lists those that exist.",
        )
    return alias


def _check_expected(
    connection: Connection, workspace: str, name: str, alias: Record | None, expected: str | None
) -> None:
    if expected is None:
        return
    if other := find_alias(connection, workspace, expected):
        expected = other.model_id
    if alias is None or alias.model_id != expected:
        now = "does not exist" if alias is None else f"points at {alias.model_id}"
        raise Conflict(
            "alias_moved",
            f"The alias {quoted(name)} {now}, and {quoted(expected)} was expected. Nothing was "
            "changed. Look at it again before you move it.",
        )


def _move(
    connection: Connection,
    workspace: str,
    name: str,
    alias: Record | None,
    model_id: str,
    action: AliasAction,
) -> Record:
    statement = (
        insert(aliases).values(workspace=workspace, name=name, created_at=Now())
        if alias is None
        else update(aliases).where(aliases.c.position == alias.position)
    )
    changed = statement.values(model_id=model_id, updated_at=Now()).returning(aliases)
    moved = connection.execute(changed).one()
    change = {
        "workspace": workspace,
        "alias": moved.position,
        "action": action,
        "model_id": model_id,
        "previous_model_id": alias and alias.model_id,
        "created_at": moved.updated_at,
    }
    connection.execute(insert(alias_changes), change)
    return moved


def _standing_releases(connection: Connection, alias: Record) -> list[str]:
    """The models of the releases that have not been undone, oldest first."""
    changes = select(alias_changes).where(alias_changes.c.alias == alias.position)
    standing = []
    for change in connection.execute(changes.order_by(alias_changes.c.position)):
        if change.action == "release":
            standing.append(change.model_id)
        else:
            standing.pop()
    return standing


def _from_record(record: Record) -> Alias:
    return Alias.model_validate(record, from_attributes=True)


def _change_from_record(record: Record) -> AliasChange:
    return AliasChange.model_validate(record, from_attributes=True)
