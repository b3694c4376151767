"""Compressed uploads, inflated to a scratch file and never past the upload limit."""

import bz2
import gzip
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from io import BufferedIOBase
from pathlib import Path, PurePosixPath
from typing import IO

from foldwise.errors import InvalidInput
from foldwise.ingest.grid import Task, damaged, listing

ZIP = b"PK\x03\x04"
# zipfile raises RuntimeError for a password, and ValueError for some offsets and names.
ARCHIVE_ERRORS = (
    zipfile.BadZipFile,
    zlib.error,
    lzma.LZMAError,
    OSError,
    EOFError,
    RuntimeError,
    ValueError,
)

_STREAMS: dict[str, tuple[bytes, Callable[[Path], BufferedIOBase]]] = {
    "gzip": (rb"\x1f\x8b", gzip.GzipFile),
    "bzip2": (rb"BZh[1-9]1AY&SY", bz2.BZ2File),
    "xz": (rb"\xfd7zXZ\x00", lzma.LZMAFile),
}
_MOST_MEMBERS = 10_000


def blocks(stream: IO[bytes] | BufferedIOBase, size: int = 2**18) -> Iterator[bytes]:
    """The stream in pieces small enough to stay in the processor's cache."""
    return iter(partial(stream.read, size), b"")


def first_bytes(path: Path, size: int) -> bytes:
    """The start of a file."""
    with path.open("rb") as stream:
        return stream.read(size)


def unpack(path: Path, task: Task) -> tuple[Path, str | None]:
    """The file itself, or the one file inside it; and how it was compressed."""
    task.check_inflated(path.stat().st_size)
    head = first_bytes(path, 16)
    inflated = path.with_name(f"{path.name}.inflated")
    kind = next((kind for kind, (magic, _) in _STREAMS.items() if re.match(magic, head)), "zip")
    try:
        if kind != "zip":
            with _STREAMS[kind][1](path) as stream:
                _inflate(stream, inflated, task)
            return inflated, kind
        if head.startswith(ZIP):
            with open_zip(path) as archive:
                if member := _only_member(archive):
                    task.check_inflated(member.file_size)
                    with archive.open(member) as packed:
                        _inflate(packed, inflated, task)
                    return inflated, kind
    except InvalidInput:
        raise
    except ARCHIVE_ERRORS as error:
        raise damaged("zip or xlsx" if kind == "zip" else kind, error) from None
    return path, None


def open_zip(path: Path) -> zipfile.ZipFile:
    """A zip file whose directory is small enough to load, and whose members inflate in steps."""
    with path.open("rb") as stream:
        if sum(block.count(b"PK\x01\x02") for block in blocks(stream)) > _MOST_MEMBERS:
            raise zipfile.BadZipFile(f"it holds more than {_MOST_MEMBERS:,} files")
    archive = zipfile.ZipFile(path)
    # For the other methods, zipfile inflates all of what it has read at once.
    plain = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
    if any(member.compress_type not in plain for member in archive.infolist()):
        archive.close()
        raise zipfile.BadZipFile("only the usual method, deflate, is supported")
    return archive


def _only_member(archive: zipfile.ZipFile) -> zipfile.ZipInfo | None:
    """The one file of an archive, without what macOS adds; None for an office document."""
    if {"[Content_Types].xml", "xl/workbook.xml", "mimetype"}.intersection(archive.namelist()):
        return None
    members = [
        member
        for member in archive.infolist()
        if not member.filename.endswith("/")
        and not member.filename.startswith("__MACOSX/")
        and not PurePosixPath(member.filename).name.startswith(".")
    ]
    if len(members) != 1:
        raise InvalidInput(
            "not_one_file",
            f"The zip file holds {len(members)} files "
            f"({listing(member.filename for member in members)}). Send the table by itself.",
        )
    return members[0]


def _inflate(stream: IO[bytes] | BufferedIOBase, to: Path, task: Task) -> None:
    with to.open("wb") as out:
        for block in blocks(stream):
            task.check_inflated(out.tell() + len(block))
            out.write(block)
