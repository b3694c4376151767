"""The sizes in a Parquet file's footer, which polars does not expose.

The footer is a FileMetaData struct of parquet.thrift, in Thrift's compact protocol.
"""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

_TRUE, _FALSE, _BYTE, _I16, _I32, _I64, _DOUBLE, _BINARY, _LIST, _SET, _MAP, _STRUCT = range(1, 13)
_LONGEST_FOOTER = 2**26
_DEEPEST = 40


@dataclass(frozen=True)
class Footer:
    """Values count the items of lists too, and bytes are those before compression."""

    n_rows: int
    n_columns: int
    n_values: int
    n_bytes: int


def read_footer(path: Path) -> Footer:
    """The footer's totals. Raises ValueError if there is no sound one."""
    with path.open("rb") as stream:
        size = stream.seek(0, os.SEEK_END)
        stream.seek(max(size - 8, 0))
        tail = stream.read()
        length = int.from_bytes(tail[:4], "little")
        if tail[4:] != b"PAR1" or length > min(size - 12, _LONGEST_FOOTER):
            raise ValueError("its footer is missing or encrypted")
        stream.seek(size - 8 - length)
        data = iter(stream.read(length))
    try:
        file = _value(data, _STRUCT)
        chunks = [chunk[3] for group in file[4] for chunk in group[1]]
        counts = [[group[3] for group in file[4]], *([c[key] for c in chunks] for key in (5, 6))]
        if any(count < 0 for each in counts for count in each) or sum(counts[0]) != file[3]:
            raise ValueError("the counts in its footer disagree")
        return Footer(file[3], _count_leaves(file[2]), sum(counts[1]), sum(counts[2]))
    except (StopIteration, LookupError, TypeError, AttributeError, RecursionError):
        raise ValueError("its footer is damaged") from None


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
