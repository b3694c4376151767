"""A rough look at the top rows of a table: which cells are words, and which are values."""

from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from typing import Literal

from foldwise.cells.moments import parse_moment
from foldwise.cells.rule import CellRule
from foldwise.cells.text import trim

Row = list[str]
Kind = Literal["gap", "word", "value"]

PROBED_COLUMNS = 60
PROBED_ROWS = 12

_PLAIN = CellRule(type="numeric")
_LONGEST_VALUE = 60


def value_of(text: str) -> float | None:
    """A trimmed cell as a number or a moment, in any notation."""
    if not any(map(str.isdigit, text)):
        return None
    if (number := _PLAIN.parse(text)) is not None:
        return number
    by_day = parse_moment(text, True)
    return parse_moment(text, False) if by_day is None else by_day


def kind(cell: str) -> Kind:
    """What a cell is, whatever its column."""
    return _kind(trim(cell)[:_LONGEST_VALUE])


@lru_cache(maxsize=1024)
def _kind(text: str) -> Kind:
    if _PLAIN.marks_gap(text):
        return "gap"
    return "word" if value_of(text) is None else "value"


def kinds(row: Row, columns: Iterable[int] = range(PROBED_COLUMNS)) -> Counter[Kind]:
    """How many of a row's cells in `columns` are of each kind."""
    return Counter(kind(row[index]) for index in columns if index < len(row))


def column_of(rows: list[Row], index: int) -> list[str]:
    """The trimmed cells of one column, in the rows that reach it."""
    return [trim(row[index]) for row in rows if index < len(row)]


def n_filled(row: Row) -> int:
    """How many cells are not blank."""
    return sum(1 for cell in row if cell.strip())


def usual_length(rows: list[Row]) -> int:
    """The commonest number of cells."""
    return Counter(map(len, rows)).most_common(1)[0][0]


def valued_columns(rows: list[Row]) -> list[int]:
    """The columns that hold numbers or dates further down."""
    lower = rows[max(len(rows) // 2, len(rows) - PROBED_ROWS) :]
    every = range(max(map(len, lower)))
    found = {
        index: kinds(column_of(lower, index)) for index in {*every[:PROBED_COLUMNS], *every[-3:]}
    }
    return sorted(at for at, cells in found.items() if cells["value"] >= max(1, 2 * cells["word"]))
