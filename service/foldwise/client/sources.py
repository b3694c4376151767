"""A caller's table as a file that can be sent, and sent again."""

import io
import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, BinaryIO, Protocol

from foldwise.errors import InvalidInput

type File = str | os.PathLike[str] | bytes | BinaryIO
"""A path, a file's bytes, or a file that is open in binary mode."""


class Frame(Protocol):
    """A pandas or polars DataFrame, named so that neither library need be installed."""

    @property
    def columns(self) -> Any: ...


def is_frame(table: object) -> bool:
    """Whoever holds a frame has imported its library."""
    libraries = filter(None, map(sys.modules.get, ("pandas", "polars")))
    return any(isinstance(table, library.DataFrame) for library in libraries)


def is_dataset_id(table: object) -> bool:
    """A file of the same name comes first."""
    is_like_one = isinstance(table, str) and table.startswith("ds_") and table.isidentifier()
    return is_like_one and not Path(str(table)).exists()


def file_name(table: object) -> str | None:
    if not isinstance(table, str | os.PathLike):
        return None
    return Path(table).name.encode(errors="replace").decode()[:255]


@contextmanager
def opened(table: File | Frame) -> Iterator[BinaryIO]:
    """A file that can be read from its start any number of times."""
    with ExitStack() as stack:
        file: Any
        if is_frame(table):
            from foldwise.client import frames

            file = io.BytesIO(frames.to_parquet(frames.to_polars(table)))
        elif isinstance(table, bytes):
            file = io.BytesIO(table)
        elif isinstance(table, str | os.PathLike):
            file = stack.enter_context(Path(table).expanduser().open("rb"))
        elif hasattr(table, "read") and not isinstance(table, io.TextIOBase):
            file = table
        else:
            raise InvalidInput(
                "unsupported_table",
                f"The type {type(table).__name__} cannot be sent as a table. Pass a pandas or "
                "polars DataFrame, a path, bytes, or a file opened with 'rb'.",
            )
        if not file.seekable() or file.tell():
            copy = stack.enter_context(tempfile.TemporaryFile())
            shutil.copyfileobj(file, copy)
            file = copy
        yield file
