"""Whether a table's first row holds names, and whether the next holds units."""

import re
from itertools import pairwise
from statistics import median

from foldwise.cells.text import trim
from foldwise.ingest.grid import Reading
from foldwise.ingest.names import name_key
from foldwise.ingest.probe import (
    PROBED_COLUMNS,
    PROBED_ROWS,
    Row,
    column_of,
    kind,
    kinds,
    n_filled,
    value_of,
)

_SEARCHED_ROWS = 30
_SENTENCE_WORDS = 4
_RULER = re.compile(r":?-+:?|=+")
_BRACKETED = re.compile(r"[(\[].{0,30}[)\]]")
_UNIT = re.compile(r"(?:1/|[^0-9<>~]).{0,19}")


def row_of_known_names(rows: list[Row], like: Reading) -> int | None:
    """The row that holds the names of an earlier file, if one does."""
    known = {name_key(name) for name in like.rules}
    tops = [row[:PROBED_COLUMNS] for row in rows[:_SEARCHED_ROWS]]
    matches = [len(known.intersection(map(name_key, row))) for row in tops]
    best = matches.index(max(matches))
    filled = n_filled(tops[best])
    # Names such as 0 and 1 turn up in data too, so they count only as a whole top row.
    wordy = any(kind(cell) == "word" for cell in tops[best] if name_key(cell) in known)
    whole = best == 0 and like.read_as.header and matches[best] == filled > 1
    return best if (wordy or whole) and matches[best] * 2 >= min(filled, len(known)) else None


def is_header(first: Row, body: list[Row], valued: list[int]) -> bool:
    """Whether the first row is unlike the rows below it."""
    found = kinds(first, valued)
    if found["word"] > found["value"] or not body:
        return found["word"] >= found["value"]
    others = [row for row in body if row != first]
    fitting = [
        _fits(trim(cell), column_of(others, index))
        for index, cell in enumerate(first[:PROBED_COLUMNS])
        if kind(cell) == "word"
    ]
    if not found["value"]:
        return not fitting or sum(fitting) < 0.8 * len(fitting)
    if any(fitting):
        return False
    if found["word"]:
        return len({*first} - {""}) == n_filled(first)
    return _counts_up(first, valued, bool(fitting)) and not _counts_up(
        body[0], valued, bool(fitting)
    )


def _fits(text: str, below: list[str]) -> bool:
    """Whether a word recurs in its column, or is one more sentence among sentences."""
    if text in below or len(text.split()) < _SENTENCE_WORDS or not below:
        return text in below
    sentences = median(len(cell.split()) for cell in below) >= _SENTENCE_WORDS
    return sentences and len(set(below)) * 2 > len(below)


def _counts_up(row: Row, valued: list[int], beside_words: bool) -> bool:
    """Whether the valued columns hold a run such as years, wavelengths or pandas' 0, 1, 2."""
    found = (value_of(trim(row[index])) for index in valued[:PROBED_COLUMNS] if index < len(row))
    values = [value for value in found if value is not None]
    steps = [after - before for before, after in pairwise(values)]
    if beside_words and len(steps) >= 4:
        return min(steps) > 0 or max(steps) < 0
    if set(steps) != {1}:
        return False
    return (values[0] == 0 and len(values) > 2) or 1900 <= values[0] < 2100


def holds_units(row: Row, below: list[Row], valued: list[int], predicting: bool) -> bool:
    """Whether a row has units, or dashes, over the valued columns and no label in the others."""
    cells = {at: text for at, cell in enumerate(row[:PROBED_COLUMNS]) if (text := trim(cell))}
    if all(_RULER.fullmatch(text) for text in cells.values()):
        # In a file to predict from, single dashes are a row of missing values.
        return len(cells) > 1 and not (predicting and "-" in cells.values())
    units = {index: text for index, text in cells.items() if kind(text) != "gap"}
    return bool(units) and all(
        (_BRACKETED.fullmatch(text) or (index in valued and _UNIT.fullmatch(text)))
        and kind(text) == "word"
        and text not in column_of(below, index)
        for index, text in units.items()
    )


def has_row_names(width: int, body: list[Row], expected: bool) -> bool:
    """Whether each row starts with a name of its own, which R leaves out of the header."""
    if any(len(row) != width + 1 for row in body) or not any(column_of(body, width)):
        return False
    firsts = column_of(body, 0)
    if len(body) < PROBED_ROWS and kinds(firsts)["value"]:  # A few numbers differ by chance.
        return expected or any(
            firsts == [str(at + base) for at in range(len(body))] and len(body) > 1
            for base in (0, 1)
        )
    return expected or len(set(firsts)) == len(body) > 1
