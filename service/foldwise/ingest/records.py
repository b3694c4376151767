"""JSON and JSON Lines."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

import polars as pl

from foldwise.cells.numbers import EXACT_INTEGERS
from foldwise.cells.text import spell
from foldwise.contract.datasets import ReadAs
from foldwise.errors import InvalidInput, quoted
from foldwise.ingest.decoding import Text
from foldwise.ingest.grid import BATCH_CELLS, Grid, Task, listing, no_rows
from foldwise.ingest.names import headerless_names

# Comments and code fences come along when JSON is copied from a page.
IGNORED = r"(?:\s++|(?://|#).*+|```\w*+)*+"

_SPACE = re.compile(IGNORED)
_SEPARATOR = re.compile(f"{IGNORED},?{IGNORED}")
_ARRAY_OF_ROWS = re.compile(rf"\[{IGNORED}[\[{{\]]")
_WRAPPERS = ("rows", "data", "records", "items", "results", "instances")
_DTYPES = {frozenset({bool}): pl.Boolean, frozenset({int}): pl.Int64, frozenset({str}): pl.String}
# A hook written in Python lets other threads run while one large document is parsed.
_DECODER = json.JSONDecoder(object_hook=lambda members: members, strict=False)


def read_records(text: Text, task: Task) -> Grid:
    """The table in an array of records, in one record a line, or in an object that wraps one."""
    with text.open() as stream:
        document = stream.read()
    grid = Grid([], [], ReadAs(format="json", encoding=text.encoding))
    try:
        _fill(grid, _rows(document, grid, task), task)
    except json.JSONDecodeError as error:
        raise _invalid(
            f"{error.msg.removesuffix(' at')} at line {error.lineno}, column {error.colno}"
        ) from None
    except RecursionError:
        raise _invalid("it is nested too deeply") from None
    except InvalidInput:
        raise
    except ValueError as error:  # Half a surrogate pair, or a number of thousands of digits.
        raise _invalid(quoted(str(error), 120)) from None
    return grid


def _invalid(cause: str) -> InvalidInput:
    return InvalidInput(
        "invalid_json",
        f"The file is not a JSON table: {cause}. Send an array of objects, or one object a line; "
        "if it is another format, name it with the `format` option.",
    )


def _skip(pattern: re.Pattern[str], document: str, at: int) -> int:
    match = pattern.match(document, at)
    return match.end() if match else at


def _values(document: str, at: int, in_array: bool) -> Iterator[Any]:
    """One value at a time, so that the whole table is never held as Python objects."""
    while not (document.startswith("]", at) if in_array else at == len(document)):
        value, at = _DECODER.raw_decode(document, at)
        at = _skip(_SEPARATOR, document, at)
        yield value
    if in_array and (end := _skip(_SPACE, document, at + 1)) < len(document):
        raise json.JSONDecodeError("Extra data", document, end)


def _rows(document: str, grid: Grid, task: Task) -> Iterator[Any]:
    at = _skip(_SPACE, document, 0)
    if _ARRAY_OF_ROWS.match(document, at):
        return _named(_values(document, _skip(_SPACE, document, at + 1), True), grid, task)
    values = _values(document, at, False)
    first = list(islice(values, 2))
    if len(first) == 1 and isinstance(first[0], dict):
        return _named(iter(_unwrap(first[0], task)), grid, task)
    grid.read_as = grid.read_as.model_copy(update={"format": "jsonl"})
    return _named(chain(first, values), grid, task)


def _unwrap(top: dict[str, Any], task: Task) -> Iterable[Any]:
    """The rows of a lone object: records under a key, pandas' layouts, or itself."""
    plain = [key for key, value in top.items() if not isinstance(value, list | dict)]
    if task.like and len(task.like.rules.keys() & plain) * 2 >= len(top):
        return [top]
    lists = {key: value for key, value in top.items() if isinstance(value, list) and value}
    if isinstance(top.get("columns"), list) and isinstance(lists.get("data", [0])[0], list):
        return [[str(name) for name in top["columns"]], *top["data"]]
    tables = dict(_tables(top))
    if usual := [key for key in _WRAPPERS if key in tables] or list(tables)[: len(tables) == 1]:
        return tables[usual[0]]
    if tables:
        raise _invalid(f"it holds several tables, such as {listing(tables, 2)}")
    if top.keys() == {"columns"} and isinstance(top["columns"], dict):
        return _unwrap(top["columns"], task)
    if top and len(lists) == len(top):
        if len(set(map(len, lists.values()))) > 1:
            raise _invalid("its columns differ in length")
        return (dict(zip(top, row, strict=True)) for row in zip(*lists.values(), strict=True))
    inner = list(top.values())
    if inner and all(isinstance(value, dict) for value in inner):
        if _keyed_by_row(top, task):
            return inner
        if all(value.keys() == inner[0].keys() for value in inner):
            return ({name: cells[key] for name, cells in top.items()} for key in inner[0])
    return [top]


def _tables(top: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, list[Any]]]:
    """The arrays of objects, at any depth, by their path."""
    for key, value in top.items():
        if isinstance(value, dict):
            yield from _tables(value, f"{prefix}{key}.")
        elif isinstance(value, list) and value and isinstance(value[0], dict):
            yield prefix + key, value


def _keyed_by_row(top: dict[str, dict[str, Any]], task: Task) -> bool:
    """Whether an object of objects holds rows, not columns, whose cells would be of one kind."""
    first = next(iter(top.values()))
    if all(key.isdigit() for key in first):
        return False
    if task.like and task.like.rules.keys() & first.keys():
        return True
    mixed = (
        len({type(cell) is str for cell in cells.values() if cell is not None}) > 1
        for cells in top.values()
    )
    return all(key.isdigit() for key in top) or all(mixed)


def _named(rows: Iterator[Any], grid: Grid, task: Task) -> Iterator[Any]:
    """Rows that are arrays as objects, named by a first row of texts or else by position."""
    first = list(islice(rows, 1))
    if not first or not isinstance(first[0], list):
        yield from chain(first, rows)
        return
    task.check_size(1, len(first[0]))
    header = task.options.header
    if header is None:
        header = all(isinstance(cell, str) for cell in first[0])
    names = list(map(str, first[0])) if header else headerless_names(len(first[0]), False, task)
    grid.read_as = grid.read_as.model_copy(update={"header": header})
    if len(set(names)) < len(names):
        raise _invalid("the names in its first row repeat; pass `header=false` if they are data")
    for number, row in enumerate(chain(first[header:], rows)):
        if not isinstance(row, list) or len(row) != len(names):
            raise _invalid(f"row {number} is not an array of {len(names)} cells")
        yield dict(zip(names, row, strict=True))


def _flatten(record: dict[str, Any], prefix: str, flat: dict[str, Any]) -> dict[str, Any]:
    for key, value in record.items():
        if isinstance(value, dict):
            _flatten(value, f"{prefix}{key}.", flat)
        elif (name := prefix + key) in flat:
            raise _invalid(f"two of a record's values would both be the column {quoted(name)}")
        else:
            flat[name] = value
    return flat


def _fill(grid: Grid, rows: Iterator[Any], task: Task) -> None:
    chunks: dict[str, list[pl.Series]] = {}
    seen: dict[str, set[type]] = defaultdict(set)
    n_rows = 0
    while batch := list(islice(rows, max(1, BATCH_CELLS // (len(chunks) or BATCH_CELLS // 100)))):
        for index, row in enumerate(batch):
            if not isinstance(row, dict):
                raise _invalid(f"row {n_rows + index} is {quoted(row)}, not an object")
            if dict in map(type, row.values()):
                batch[index] = _flatten(row, "", {})
        names = dict.fromkeys(chain(chunks, *batch))
        task.check_size(n_rows + len(batch), len(names))
        for name in names:
            cells = [row.get(name) for row in batch]
            seen[name] |= (kinds := frozenset(map(type, cells)) - {type(None)})
            if name not in chunks:
                name.encode()  # Refuses half a surrogate pair.
                chunks[name] = [pl.Series(dtype=pl.Null).extend_constant(None, n_rows)]
            chunks[name].append(_series(cells, kinds))
        n_rows += len(batch)
    parents = {name[: dot.start()] for name in chunks for dot in re.finditer(r"\.", name[:500])}
    for name, parts in chunks.items():
        column = _join(parts)
        if name in parents and not column.count():  # An object that is null in some records.
            continue
        if list in seen[name]:
            grid.declared[len(grid.names)] = "text"
        if float in seen[name]:
            grid.with_fractions.add(len(grid.names))
        grid.names.append(name)
        grid.columns.append(column)
    if not grid.names:
        raise no_rows()


def _series(cells: list[Any], kinds: frozenset[type]) -> pl.Series:
    if int in kinds and any(type(cell) is int and abs(cell) >= EXACT_INTEGERS for cell in cells):
        kinds |= {str}
    if kinds in _DTYPES:
        return pl.Series(cells, dtype=_DTYPES[kinds])
    if kinds <= {int, float}:
        return pl.Series(cells, dtype=pl.Float64 if kinds else pl.Null, strict=False)
    return pl.Series(list(map(_text, cells)), dtype=pl.String)


def _text(cell: Any) -> str | None:
    if cell is None:
        return None
    return json.dumps(cell, ensure_ascii=False) if isinstance(cell, list) else spell(cell)


def _join(parts: list[pl.Series]) -> pl.Series:
    """One column from batches, as text unless their types agree."""
    dtypes = {part.dtype for part in parts} - {pl.Null()}
    if dtypes == {pl.Int64(), pl.Float64()}:
        dtypes = {pl.Float64()}
    if len(dtypes) == 1:
        return pl.concat([part.cast(next(iter(dtypes))) for part in parts])
    return pl.concat([pl.Series(list(map(_text, part)), dtype=pl.String) for part in parts])
