"""What surrounds the data in a text file or a sheet: blanks, repeated headers, totals, notes."""

import re

import numpy as np
import polars as pl

from foldwise.cells.coder import Coder
from foldwise.cells.columnar import Mask, factorise
from foldwise.cells.rule import CellRule
from foldwise.cells.text import spell, trim
from foldwise.contract.base import Notice
from foldwise.errors import InvalidInput
from foldwise.ingest.grid import Grid, Task, listing, no_rows

_FOOTER_ROWS = 8
_TOTAL = re.compile(
    r"(?:(?:grand )?totals?|sum|mean|average"
    r"|summe|gesamt\w*|totale|totaal|somme|suma|итого|всего|合計|合计):?",
    re.IGNORECASE,
)
_CLOSING = re.compile(r"```|#.*|\(\d+ rows?( affected)?\)")


def trim_margins(grid: Grid, task: Task) -> None:
    """Take out of the grid the rows and columns that hold no data."""
    blank = _rows_equal(grid.columns, [""] * len(grid.columns))
    if task.predicting and len(filled := np.flatnonzero(~blank)):
        blank[: filled[-1]] = False  # A row of missing values still needs its prediction.
    elif task.predicting:
        blank[1:], blank[:1] = True, False
    dropped = blank.copy()
    if grid.read_as.header and len(grid.names) > 1:
        repeats = _rows_equal(grid.columns, grid.names) & ~blank
        if repeats.any() and not all(name.isdigit() for name in grid.names):
            dropped |= repeats
            place = grid.place(int(repeats.argmax()))
            detail = f"{repeats.sum()} repeat(s) of the header were left out, the first on {place}."
            grid.warnings.append(Notice(code="repeated_header", detail=detail))
    _mark_footer(grid, blank, dropped)
    if dropped.all():
        raise no_rows()
    if dropped.any():
        grid.columns = pl.DataFrame(grid.columns).filter(pl.Series(~dropped)).get_columns()
        grid.lines = None if grid.lines is None else grid.lines[~dropped]
    _check_short_rows(grid)
    _drop_blank_columns(grid, task)


def _equal(column: pl.Series, text: str) -> Mask:
    """Which cells are `text`, but for padding. Null is the empty text."""
    if column.dtype == pl.String:
        return (column.str.strip_chars() == text).fill_null(not text).to_numpy(writable=True)
    texts, codes = factorise(column)
    return np.array([each.strip() == text for each in [*texts.to_list(), ""]]).take(codes)


def _rows_equal(columns: list[pl.Series], texts: list[str]) -> Mask:
    """The rows whose cells are `texts`. One column, quickest if coded, rules out nearly all."""
    found = np.ones(len(columns[0]), dtype=bool)
    for index in sorted(range(len(columns)), key=lambda at: columns[at].dtype == pl.String):
        rows = np.flatnonzero(found) if not found.all() else slice(None)
        found[rows] = _equal(columns[index][rows], texts[index].strip())
        if not found.any():
            break
    return found


def _mark_footer(grid: Grid, blank: Mask, dropped: Mask) -> None:
    last = np.flatnonzero(~dropped)[-_FOOTER_ROWS:].tolist()
    # The rows from here on are set apart from the table by a blank one.
    apart = next((row for row in last if row and _follows_blank(grid, blank, row)), len(blank))
    notes = []
    for row in reversed(last[1:]):
        cells = [trim(spell(cell)) for column in grid.columns if (cell := column[row]) is not None]
        filled = [cell for cell in cells if cell]
        if not filled:
            break
        lone = len(filled) == 1 < len(grid.columns) and grid.columns[0][row] not in (None, "")
        note = lone and (_CLOSING.fullmatch(filled[0]) or (row >= apart and " " in filled[0]))
        if not note and not (_TOTAL.fullmatch(filled[0]) and _is_total(grid, row, dropped)):
            break
        dropped[row] = True
        notes.append(" ".join(filled))
    if notes := [note for note in reversed(notes) if note != "```"]:
        detail = f"{len(notes)} row(s) of totals or notes below the table were left out: "
        grid.warnings.append(Notice(code="footer_rows", detail=f"{detail}{listing(notes, 3)}."))


def _follows_blank(grid: Grid, blank: Mask, row: int) -> bool:
    gap = grid.lines is not None and grid.lines[row] - grid.lines[row - 1] > 1
    return bool(gap or blank[row - 1])


def _is_total(grid: Grid, row: int, dropped: Mask) -> bool:
    """Whether a row that starts with a word such as Total has no other word, or holds a sum."""
    rule = CellRule(type="numeric")
    cells = [trim(spell(c[row])) if c[row] is not None else "" for c in grid.columns]
    label = next(index for index, cell in enumerate(cells) if cell)
    if _equal(grid.columns[label], cells[label])[:row].any():
        return False
    numbers = [rule.parse(cell) for cell in cells]
    words = sum(1 for cell, number in zip(cells, numbers, strict=True) if cell and number is None)
    if words == 1 and "" in cells:
        return True
    coder = Coder(name="", type="numeric", rule=rule)
    for column, total in zip(grid.columns, numbers, strict=True):
        try:
            above = coder.encode(column.head(row))[~dropped[:row]] if total else None
        except InvalidInput:
            continue
        if total and above is not None and np.isclose(np.nansum(above), total, rtol=1e-3):
            return True
    return False


def _check_short_rows(grid: Grid) -> None:
    if grid.short_lines is None or grid.lines is None:
        return
    short = grid.short_lines[np.isin(grid.short_lines, grid.lines)]
    if not len(short):
        return
    if short[0] == grid.lines[-1] and len(grid.lines) > 1:
        raise InvalidInput(
            "truncated_file",
            f"The last row, on line {short[0]}, has fewer cells than all the others. The file "
            "seems to be cut short: send it again, or complete or remove that line.",
        )
    detail = (
        f"{len(short)} row(s) have fewer cells than the table has columns, the first on line "
        f"{short[0]}. Their last columns are missing; check that no cell was left out before them."
    )
    grid.warnings.append(Notice(code="short_rows", detail=detail))


def _drop_blank_columns(grid: Grid, task: Task) -> None:
    """Leave out the columns that have neither a name nor a value."""
    kept = [
        index
        for index, (name, column) in enumerate(zip(grid.names, grid.columns, strict=True))
        if name.strip() or not _equal(column, "").all()
    ]
    if not kept:
        raise no_rows()
    task.check_size(len(grid.columns[0]), len(kept))
    grid.names = [grid.names[index] for index in kept]
    grid.columns = [grid.columns[index] for index in kept]
