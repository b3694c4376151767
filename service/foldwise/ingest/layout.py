"""Where a table starts in the top rows of a text file or a sheet, and whether it has a header."""

import re
from collections import Counter
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise

from foldwise.cells.moments import parse_moment
from foldwise.cells.rule import CellRule
from foldwise.cells.text import trim
from foldwise.contract.base import Notice
from foldwise.contract.datasets import ReadAs
from foldwise.ingest.grid import Grid, Task, listing, no_rows
from foldwise.ingest.names import ROW_NAME, headerless_names, name_key

HEAD_ROWS = 100

_PROBED_COLUMNS = 60
_PROBED_ROWS = 12
_PLAIN = CellRule(type="numeric")
_REMARK = re.compile(r"#|```|//")

Row = list[str]


@dataclass
class Layout:
    """Indices count the rows of the file from 0, blank ones included."""

    names: list[str]
    header: bool
    top: int
    first_row: int
    # A row with fewer cells than this lacks some; the rest are there for a trailing delimiter.
    n_cells: int = 0
    row_names: bool = False
    warnings: list[Notice] = field(default_factory=list)

    def grid(self, read_as: ReadAs) -> Grid:
        """A grid with these names and no rows yet."""
        read_as = read_as.model_copy(update={"header": self.header, "skip_rows": self.top})
        grid = Grid(self.names, [], read_as, self.warnings)
        if self.row_names:
            grid.declared[0] = "identifier"
        return grid

    def warn(self, code: str, detail: str) -> None:
        """Record a decision."""
        self.warnings.append(Notice(code=code, detail=detail))


def find_layout(head: list[Row], task: Task) -> Layout:
    """The layout of a table whose first rows are `head`."""
    skip = task.options.skip_rows
    if skip is None and task.like and task.like.read_as.header is False and not task.predicting:
        skip = task.like.options.skip_rows
    numbers = [index for index in range(skip or 0, len(head)) if "".join(head[index]).strip()]
    if not numbers:
        raise no_rows()
    rows = [head[index] for index in numbers]
    valued = _valued_columns(rows)
    named = _row_of_known_names(rows, task)
    start = 0 if skip is not None else named if named is not None else _start(rows, numbers, valued)
    first, body = [trim(cell) for cell in rows[start]], rows[start + 1 :]
    header = task.options.header
    if header is None:
        header = named is not None or _is_header(first, body, valued, task)
    layout = Layout(rows[start], header, numbers[start], numbers[start] + header)
    if titles := [" ".join(row).strip() for row in rows[:start] if not row[0].startswith("```")]:
        layout.warn(
            "title_rows",
            f"{len(titles)} row(s) above the table were left out: {listing(titles, 3)}. "
            "`skip_rows` sets where the table starts.",
        )
    if header:
        _fit_header(layout, body, task)
        if len(body) > 1 and _holds_units(body[0], valued) and not layout.row_names:
            layout.first_row = numbers[start + 1] + 1
            units = listing(filter(None, body[0]))
            layout.warn("units_row", f"The row of units below the header was left out: {units}.")
    else:
        _name_by_position(layout, rows[start:], task)
    return layout


@lru_cache(maxsize=1024)
def _kind(text: str) -> str:
    text = trim(text)
    if _PLAIN.marks_gap(text):
        return "gap"
    if not any(map(str.isdigit, text)):
        return "word"
    found = (_PLAIN.parse(text), parse_moment(text, True), parse_moment(text, False))
    return "word" if found == (None, None, None) else "value"


def _kinds(row: Row, columns: list[int]) -> Counter[str]:
    return Counter(_kind(row[index][:60]) for index in columns if index < len(row))


def _valued_columns(rows: list[Row]) -> list[int]:
    """The columns that hold numbers or dates further down."""
    lower = rows[max(len(rows) // 2, len(rows) - _PROBED_ROWS) :]
    width = max(map(len, lower))
    columns = sorted({*range(width)[:_PROBED_COLUMNS], *range(width)[-3:]})
    kinds = {
        index: Counter(_kind(row[index][:60]) for row in lower if index < len(row))
        for index in columns
    }
    return [index for index in columns if kinds[index]["value"] > 2 * kinds[index]["word"]]


def _row_of_known_names(rows: list[Row], task: Task) -> int | None:
    if task.like is None or task.options.header is False:
        return None
    known = {name_key(name) for name in task.like.rules}
    matches = [len(known.intersection(map(name_key, row[:_PROBED_COLUMNS]))) for row in rows[:30]]
    best = matches.index(max(matches))
    filled = sum(1 for cell in rows[best][:_PROBED_COLUMNS] if cell.strip())
    # Names such as 0 and 1 turn up in data too, so they count only as most of the top row.
    wordy = any(_kind(cell) == "word" for cell in rows[best] if name_key(cell) in known)
    enough = matches[best] * 2 >= min(filled, len(known)) > 0
    return best if enough and (wordy or matches[best] == filled > 1) else None


def _start(rows: list[Row], numbers: list[int], valued: list[int]) -> int:
    """The first row that is not a title, a remark or a row of group names."""
    sizes = [len({cell.strip() for cell in row} - {""}) for row in rows[: HEAD_ROWS // 2]]
    usual_length = Counter(map(len, rows)).most_common(1)[0][0]
    for index, row in enumerate(rows[: len(sizes) - 1]):
        filled = sum(1 for cell in row if cell.strip())
        remark = _REMARK.match(row[0].lstrip('"'))
        if remark and (len(row) != usual_length or filled == 1) and usual_length > 1:
            continue
        kinds = _kinds(row, valued)
        if kinds["value"] and not kinds["word"] and filled > 2:
            return index
        fuller = next((at for at in range(index + 1, len(sizes)) if sizes[at] > sizes[index]), None)
        if fuller is None:
            return index
        below = _kinds(rows[fuller], valued)
        header_below = below["word"] > below["value"] or (not valued and fuller == index + 1)
        set_apart = numbers[fuller] - numbers[index] > fuller - index
        small = sizes[index] * 2 <= max(sizes[index:])
        lone_word = filled == 1 and not kinds["value"] and _kind(row[0][:60]) == "word"
        if valued and below["word"] > below["value"] and (small or not below["value"]):
            continue
        if small and (set_apart or lone_word or (header_below and filled == sizes[index])):
            continue
        if len(row) < usual_length - 1 and any(
            _kinds(r, valued)["word"] for r in rows[fuller:][:9]
        ):
            continue
        return index
    return len(sizes) - 1 if len(sizes) > 1 else 0


def _is_header(first: Row, body: list[Row], valued: list[int], task: Task) -> bool:
    kinds = _kinds(first, valued)
    if task.like and task.like.read_as.header is False:
        return kinds["word"] > kinds["value"] and bool(body)
    if kinds["word"] > kinds["value"]:
        return True
    if not body:
        return not kinds["value"]
    recurs = [
        any(index < len(row) and trim(row[index]) == cell for row in body if row != first)
        for index, cell in enumerate(first[:_PROBED_COLUMNS])
        if _kind(cell[:60]) == "word"
    ]
    if not kinds["value"]:
        return not recurs or sum(recurs) < 0.8 * len(recurs)
    if kinds["word"] and not any(recurs):
        return len({*first} - {""}) == len([cell for cell in first if cell])
    return not any(recurs) and _counts_up(first, body, valued, bool(recurs))


def _counts_up(first: Row, body: list[Row], valued: list[int], has_words: bool) -> bool:
    """Whether names such as years, wavelengths or pandas' 0, 1, 2 head the valued columns."""

    def steps(row: Row) -> list[float]:
        cells = [trim(row[index]) for index in valued if index < len(row)][:_PROBED_COLUMNS]
        values = (_PLAIN.parse(cell) or parse_moment(cell, True) or 0.0 for cell in cells if cell)
        return [after - before for before, after in pairwise(values)]

    def runs(row: Row) -> bool:
        gaps = steps(row)
        if has_words and len(gaps) >= 4:
            return min(gaps) > 0 or max(gaps) < 0
        from_zero = "0" in row[:2] and len(gaps) >= 2
        return set(gaps) == {1.0} and (
            from_zero or _PLAIN.parse(row[valued[-1]]) in range(1900, 2100)
        )

    return (
        len(first) > valued[-1]
        and runs(first)
        and not (len(body[0]) > valued[-1] and runs(body[0]))
    )


def _holds_units(row: Row, valued: list[int]) -> bool:
    kinds = _kinds(row, valued)
    filled = [cell.strip() for cell in row if cell.strip()]
    alone = len(filled) == kinds["word"] < len(row)
    return not kinds["value"] and (kinds["word"] >= 2 or alone) and max(map(len, filled)) <= 20


def _fit_header(layout: Layout, body: list[Row], task: Task) -> None:
    """Allow for R's row names, which have no name of their own in the header."""
    width = len(layout.names)
    layout.n_cells = max(
        index + 1 for index, name in enumerate(layout.names) if name.strip() or not index
    )
    if not body or any(len(row) != width + 1 for row in body):
        return
    expected = task.like is not None and ROW_NAME in task.like.rules
    distinct = len({row[0] for row in body}) == len(body) > 1
    if any(row[-1].strip() for row in body) and (expected or distinct):
        layout.names, layout.row_names = [ROW_NAME, *layout.names], True
        layout.n_cells += 1
        layout.warn(
            "row_names",
            "Every row has one more cell than the header, as R writes them, so the first is "
            f"taken as the row's name, in the column {ROW_NAME!r}.",
        )


def _name_by_position(layout: Layout, rows: list[Row], task: Task) -> None:
    width = Counter(map(len, rows)).most_common(1)[0][0]
    trailing = width > 1 and not any(row[width - 1].strip() for row in rows if len(row) >= width)
    layout.n_cells = width - trailing
    layout.names = headerless_names(width, trailing, task)
    if task.options.header is None and task.like is None:
        layout.warn(
            "no_header",
            f"The first row ({listing(rows[0])}) looks like data, so the columns are named "
            "column_1, column_2, …. If it holds names, pass `header=true`.",
        )
