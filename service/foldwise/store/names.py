"""Which model a name stands for: its own id, or an alias."""

import re
from collections.abc import Collection

from sqlalchemy import Connection, select

from foldwise.store.records import Record
from foldwise.store.tables import aliases, models

# Model ids have the prefix, so no name can be both.
ALIAS_NAME = re.compile(r"(?!mod_)[A-Za-z0-9][\w.-]{0,63}", re.ASCII)


def find_alias(connection: Connection, name: str) -> Record | None:
    if not ALIAS_NAME.fullmatch(name):
        return None
    return connection.execute(select(aliases).where(aliases.c.name == name)).first()


def model_ids(connection: Connection, names: Collection[str]) -> dict[str, str]:
    """The model of each name that still has one."""
    by_id = select(models.c.id.label("name"), models.c.id).where(models.c.id.in_(names))
    by_alias = select(aliases.c.name, aliases.c.model_id).where(aliases.c.name.in_(names))
    return {found.name: found.id for found in connection.execute(by_id.union_all(by_alias))}
