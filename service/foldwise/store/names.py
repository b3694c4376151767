"""Which model a name stands for: its own id, or an alias."""

import re
from collections.abc import Collection

from sqlalchemy import Connection, select

from foldwise.store.records import Record
from foldwise.store.tables import aliases, models

# Model ids have the prefix, so no name can be both.
ALIAS_NAME = re.compile(r"(?!mod_)[A-Za-z0-9][\w.-]{0,63}", re.ASCII)

Name = tuple[str, str]
"""A workspace, and an alias or a model id in it."""


def find_alias(connection: Connection, workspace: str, name: str) -> Record | None:
    if not ALIAS_NAME.fullmatch(name):
        return None
    query = select(aliases).where(aliases.c.workspace == workspace, aliases.c.name == name)
    return connection.execute(query).first()


def model_ids(connection: Connection, names: Collection[Name]) -> dict[Name, str]:
    """The model of each name that still has one."""
    texts = {text for _, text in names}
    by_id = select(models.c.workspace, models.c.id.label("name"), models.c.id)
    by_alias = select(aliases.c.workspace, aliases.c.name, aliases.c.model_id)
    query = by_id.where(models.c.id.in_(texts)).union_all(by_alias.where(aliases.c.name.in_(texts)))
    found = {(one.workspace, one.name): one.id for one in connection.execute(query)}
    return {name: found[name] for name in names if name in found}
