"""Which model a name stands for: its own id, or an alias."""

import re

from sqlalchemy import Connection, select

from foldwise.store.records import Record
from foldwise.store.tables import aliases

# Model ids have the prefix, so no name can be both.
ALIAS_NAME = re.compile(r"(?!mod_)[A-Za-z0-9][\w.-]{0,63}", re.ASCII)


def find_alias(connection: Connection, name: str) -> Record | None:
    if not ALIAS_NAME.fullmatch(name):
        return None
    return connection.execute(select(aliases).where(aliases.c.name == name)).first()
