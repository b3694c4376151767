"""The sizes that a Parquet file states, which polars does not expose.

The footer is a FileMetaData struct of parquet.thrift, in Thrift's compact protocol. A reader
allocates by each page's own PageHeader, so those are summed, and not the footer's totals.
"""

import mmap
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

_TRUE, _FALSE, _BYTE, _I16, _I32, _I64, _DOUBLE, _BINARY, _LIST, _SET, _MAP, _STRUCT = range(1, 13)
_LONGEST_FOOTER = 2**26
_DEEPEST = 40


@dataclass(frozen=True)
class Sizes:
    """Values count the items of lists too, and bytes are those before compression."""

    n_rows: int
    n_columns: int
    n_values: int
    n_bytes: int


def read_sizes(path: Path) -> Sizes:
    """The file's totals. Raises ValueError if its footer or a page's header is not sound."""
    with path.open("rb") as stream, mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as data:
        end = len(data) - 8
        length = int.from_bytes(data[-8:-4], "little")
        if data[-4:] != b"PAR1" or length > min(end - 4, _LONGEST_FOOTER):
            raise ValueError("its footer is missing or encrypted")
        try:
            return _sizes(_value(iter(data[end - length : end]), _STRUCT), data)
        except StopIteration, LookupError, TypeError, AttributeError, RecursionError:
            raise ValueError("its footer is damaged") from None


def _sizes(file: dict[int, Any], data: mmap.mmap) -> Sizes:
    rows = [group[3] for group in file[4]]
    chunks = [chunk[3] for group in file[4] for chunk in group[1]]
    lengths = [chunk[7] for chunk in chunks]
    if min(rows + lengths, default=0) < 0 or sum(rows) != file[3] or sum(lengths) > len(data):
        raise ValueError("the counts in its footer disagree")
    totals = [_sum_pages(chunk, data) for chunk in chunks]
    n_values, n_bytes = (sum(total[at] for total in totals) for at in (0, 1))
    return Sizes(file[3], _count_leaves(file[2]), n_values, n_bytes)


def _sum_pages(chunk: dict[int, Any], data: mmap.mmap) -> tuple[int, int]:
    """The values and bytes of a column chunk, which starts with its dictionary if it has one."""
    at = chunk.get(11) or chunk[9]
    end, n_values, n_bytes = at + chunk[7], 0, 0
    while at < end:
        data.seek(min(max(at, 0), len(data)))
        page = _value(iter(data.read_byte, None), _STRUCT)
        # Fields 5 and 8 describe the two versions of a data page.
        values = (page.get(5) or page.get(8) or {1: 0})[1]
        if min(values, page[2], page[3]) < 0:
            raise ValueError("a page's header is damaged")
        n_values, n_bytes, at = n_values + values, n_bytes + page[2], data.tell() + page[3]
    return n_values, n_bytes


def _count_leaves(schema: list[dict[int, Any]]) -> int:
    """The schema is a tree in depth-first order, where field 5 counts a node's children."""
    unvisited: list[int] = []
    for node in schema:
        while unvisited and not unvisited[-1]:
            unvisited.pop()
        if unvisited:
            unvisited[-1] -= 1
        unvisited.append(node.get(5, 0))
        if len(unvisited) > _DEEPEST or not 0 <= unvisited[-1] < len(schema):
            raise ValueError("its columns are nested too deeply")
    return sum(1 for node in schema[1:] if not node.get(5))


def _varint(data: Iterator[int]) -> int:
    value = 0
    for shift in range(0, 70, 7):
        byte = next(data)
        value |= (byte & 0x7F) << shift
        if byte < 0x80:
            return value
    raise ValueError("its footer is damaged")


def _value(data: Iterator[int], kind: int) -> Any:
    if kind in (_I16, _I32, _I64):
        zigzag = _varint(data)
        return (zigzag >> 1) ^ -(zigzag & 1)
    if kind in (_TRUE, _FALSE, _BYTE):
        return next(data)
    if kind in (_DOUBLE, _BINARY):
        return bytes(islice(data, 8 if kind == _DOUBLE else min(_varint(data), _LONGEST_FOOTER)))
    if kind in (_LIST, _SET):
        header = next(data)
        length = _varint(data) if header >> 4 == 15 else header >> 4
        if header & 15 == _DOUBLE and length > _LONGEST_FOOTER // 8:
            raise ValueError("its footer is damaged")
        return [_value(data, header & 15) for _ in range(length)]
    if kind != _STRUCT:
        raise ValueError("its footer is damaged")
    fields, number = {}, 0
    while header := next(data):
        number = number + (header >> 4) if header >> 4 else _value(data, _I16)
        # A struct holds a boolean in its field's header.
        fields[number] = None if header & 15 in (_TRUE, _FALSE) else _value(data, header & 15)
    return fields
