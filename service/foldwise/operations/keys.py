"""Making, listing and revoking API keys. A revoked key's row stays, so keys stay required."""

import hashlib
import re
import secrets
from collections.abc import Sequence

from sqlalchemy import Connection, insert, inspect, select, update

from foldwise.contract.access import Role
from foldwise.errors import Conflict, InvalidInput, NotFound, listed, quoted
from foldwise.store import schema
from foldwise.store.clock import Now
from foldwise.store.database import Database, announce
from foldwise.store.opening import open_as_found
from foldwise.store.records import Record, new_id
from foldwise.store.signals import KEYS
from foldwise.store.tables import api_keys

ISSUED = re.compile(rb"fw_[0-9a-f]{48}")
"""The form of every key that `create` makes."""
IS_LIVE = api_keys.c.revoked_at.is_(None)

_WORKSPACE = re.compile(r"[A-Za-z0-9][\w.-]{0,63}", re.ASCII)


def digest(key: bytes) -> bytes:
    """A stored key is 192 random bits, so a salt or a slow hash would add nothing."""
    return hashlib.sha256(key).digest()


def check_names(name: str, workspace: str) -> None:
    if not (name.strip() and len(name) <= 64 and name.isprintable()):
        raise InvalidInput(
            "invalid_key_name",
            f"{quoted(name)} cannot name a key. Use up to 64 printable characters.",
        )
    if not _WORKSPACE.fullmatch(workspace):
        raise InvalidInput(
            "invalid_workspace",
            f"{quoted(workspace)} cannot name a workspace. Use up to 64 letters, digits, `_`, `.` "
            "or `-`, beginning with a letter or a digit.",
        )


def create(database: Database, name: str, workspace: str, role: Role) -> str:
    """The key, which cannot be had again."""
    check_names(name, workspace)
    key = f"fw_{secrets.token_hex(24)}"
    values = {"name": name, "workspace": workspace, "role": role, "digest": digest(key.encode())}
    with database.write() as connection:
        connection.execute(insert(api_keys).values(id=new_id("key"), created_at=Now()), values)
        announce(connection, KEYS)
    return key


def list_all(connection: Connection) -> Sequence[Record]:
    """Oldest first, with those that are revoked."""
    return connection.execute(select(api_keys).order_by(api_keys.c.created_at)).all()


def revoke(database: Database, which: str, workspace: str | None = None) -> Record:
    """`which` is a key's name, its id or the key itself. Revoking twice changes nothing."""
    hashed = digest(which.encode(errors="replace"))
    with database.write() as connection:
        named = [
            one
            for one in list_all(connection)
            if (which in (one.id, one.name) or hashed == one.digest)
            and workspace in (None, one.workspace)
        ]
        if not named:
            raise NotFound("key_not_found", "There is no such key. See `foldwise keys list`.")
        live = [one for one in named if one.revoked_at is None]
        if len(live) > 1:
            raise Conflict(
                "key_ambiguous",
                f"{len(live)} keys are named {quoted(which)}: {listed([one.id for one in live])}. "
                "Give one's id; `foldwise keys list` tells them apart.",
            )
        chosen = (live or named)[-1]
        statement = update(api_keys).where(api_keys.c.id == chosen.id, IS_LIVE)
        connection.execute(statement.values(revoked_at=Now()))
        announce(connection, KEYS)
    return chosen


def any_in(url: str) -> bool:
    """Whether the database has ever had a key. This neither creates nor changes it."""
    with open_as_found(url) as database:
        if schema.revision(database) is None:
            return False
        with database.peek() as connection:
            return inspect(connection).has_table(api_keys.name) and bool(list_all(connection))
