"""The commands that look after the database."""

import signal
import sys
from pathlib import Path
from typing import Annotated

import typer


def migrate() -> None:
    """Create the database's tables, or bring them up to date."""
    from foldwise.settings import read_settings
    from foldwise.store.opening import open_database

    with open_database(read_settings().database_url) as database:
        print(f"{database} is up to date.")


def backup(
    file: Annotated[Path, typer.Argument(help="The copy, which must not exist yet.")],
) -> None:
    """Copy a SQLite database, whole and as of one moment. The service may keep running."""
    from foldwise.settings import read_settings
    from foldwise.store.backup import back_up

    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))  # So that the draft is removed.
    back_up(read_settings().database_url, file)
    print(f"Wrote {file} ({file.stat().st_size / 1e6:,.1f} MB).")
