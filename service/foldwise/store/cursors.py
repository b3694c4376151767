"""A list's cursor is a position in a table that all workspaces share.

The gap between two positions would tell how busy the others are, so cursors are scrambled. Nothing
else rests on this: whatever cursor is sent, a list holds only its caller's records.
"""

import hmac

from sqlalchemy import Connection, select

from foldwise.store.tables import cursor_secret

_HALF_BYTES = 3
"""Two halves have at most the 15 digits that a cursor may have."""
_HALF = 1 << 8 * _HALF_BYTES
_ROUNDS = range(10)


def to_cursor(connection: Connection, workspace: str, position: int) -> str:
    return str(_permute(connection, workspace, position, _ROUNDS))


def to_position(connection: Connection, workspace: str, cursor: str) -> int:
    return _permute(connection, workspace, int(cursor) % _HALF**2, _ROUNDS[::-1])


def _permute(connection: Connection, workspace: str, number: int, rounds: range) -> int:
    """A Feistel network, which its rounds in reverse undo."""
    secret = connection.execute(select(cursor_secret.c.secret)).scalar_one()
    left, right = divmod(number, _HALF)
    for step in rounds:
        noise = hmac.digest(secret, f"{workspace} {step} {right}".encode(), "sha256")
        left, right = right, left ^ int.from_bytes(noise[:_HALF_BYTES])
    return right * _HALF + left
