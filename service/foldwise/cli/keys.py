"""The `foldwise keys` commands. They work on the database, whether or not a service is running."""

import sys
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Annotated, Literal

import typer

if TYPE_CHECKING:
    from foldwise.store.database import Database

app = typer.Typer(help="Make, list and revoke API keys.", no_args_is_help=True)


@app.command()
def create(
    name: Annotated[str, typer.Argument(help="Who or what the key is for.")],
    role: Annotated[
        Literal["predict", "read", "write"],
        typer.Option(help="Each may do all that those before it may."),
    ],
    workspace: Annotated[str, typer.Option(help="The key sees nothing of any other.")] = "default",
) -> None:
    """Print a new key, which is not shown again. From the first one on, requests need a key."""
    from foldwise.operations import keys

    keys.check_names(name, workspace)
    with _open() as database:
        print(keys.create(database, name, workspace, role))
        if sys.stderr.isatty():
            print(f"Stored its hash in {database}. Keep the key now.", file=sys.stderr)


@app.command("list")
def list_keys() -> None:
    """List the keys, without their secrets."""
    from foldwise.operations import keys

    with _open() as database, database.read() as connection:
        rows = [
            (
                one.id,
                one.name,
                one.workspace,
                one.role,
                *map(_time, (one.created_at, one.revoked_at)),
            )
            for one in keys.list_all(connection)
        ]
    rows.insert(0, ("ID", "NAME", "WORKSPACE", "ROLE", "CREATED", "REVOKED"))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print("  ".join(map(str.ljust, row, widths, strict=True)).rstrip())


@app.command()
def revoke(
    key: Annotated[str, typer.Argument(help="Its name, its id, or the key itself.")],
    workspace: Annotated[str | None, typer.Option(help="Where to look for the name.")] = None,
) -> None:
    """Revoke a key. Every running service refuses it within a second."""
    from foldwise.operations import keys

    with _open() as database:
        revoked = keys.revoke(database, key, workspace)
    print(f"Revoked {revoked.id} ({revoked.name}, of the workspace {revoked.workspace}).")


def _open() -> AbstractContextManager[Database]:
    from foldwise.settings import read_settings
    from foldwise.store.opening import open_beside

    return open_beside(read_settings().database_url)


def _time(seconds: float | None) -> str:
    from foldwise.store.clock import as_time

    return "-" if seconds is None else f"{as_time(seconds):%Y-%m-%dT%H:%M:%SZ}"
