"""Excel workbooks."""

from pathlib import Path

import fastexcel
import numpy as np
import polars as pl

from foldwise.contract.datasets import ReadAs
from foldwise.errors import InvalidInput, quoted, suggestion
from foldwise.ingest.grid import Grid, Task, damaged, listing, no_rows
from foldwise.ingest.layout import HEAD_ROWS, find_layout
from foldwise.ingest.margins import trim_margins
from foldwise.ingest.workbook_size import check_workbook

# The reader gives all of these as blanks, so their columns are not known.
_BLANKS = {
    "missing_markers": "cell(s) that hold an error such as #DIV/0!, which are missing.",
    "unsaved_formulas": "formula(s) without a saved value, which are missing. Open it in a "
    "spreadsheet program and save it again.",
    "merged_cells": "cell(s) merged over several rows. Only the first row has the value; if the "
    "others need it, unmerge the cells and fill them.",
}


def read_workbook(path: Path, task: Task) -> Grid:
    """The table on the sheet that the user named, else on the first visible one with a table."""
    blanks = check_workbook(path, task)
    try:
        book = fastexcel.read_excel(path)
        sheet = _choose_sheet(book, task)
        # Guessed types turn text such as NA into null, and text rounds numbers to nine places.
        strings = sheet.to_polars()
        floats = book.load_sheet(sheet.name, header_row=None, skip_rows=0, dtypes="float")
        columns = [_exact(*pair) for pair in zip(strings, floats.to_polars(), strict=True)]
    except (fastexcel.FastExcelError, pl.exceptions.PolarsError) as error:
        raise damaged("xlsx", error) from None
    if not columns:
        raise no_rows()
    head = pl.DataFrame(columns).head((task.options.skip_rows or 0) + HEAD_ROWS)
    layout = find_layout([[cell or "" for cell in row] for row in head.rows()], task)
    grid = layout.grid(ReadAs(format="xlsx", sheet=sheet.name))
    grid.columns = [column.slice(layout.first_row) for column in columns]
    grid.lines = np.arange(layout.first_row, strings.height) + 1
    trim_margins(grid, task)
    for index, texts in enumerate(grid.columns):
        numbers = texts.cast(pl.Float64, strict=False)
        if (numbers % 1 > 0).any():
            grid.with_fractions.add(index)
            if numbers.count() == texts.count():
                grid.columns[index] = numbers
        elif texts.count() and texts.drop_nulls().is_in(["true", "false"]).all():
            grid.columns[index] = texts == "true"
    for code, count in blanks.items():
        grid.warn(code, f"The workbook has {count:,} {_BLANKS[code]}")
    if task.options.sheet is None and len(book.sheet_names) > 1:
        detail = (
            f"The workbook has the sheets {listing(book.sheet_names)}, and {quoted(sheet.name)} "
            "was read. The `sheet` option picks another."
        )
        grid.warn("sheet_chosen", detail)
    return grid


def _choose_sheet(book: fastexcel.ExcelReader, task: Task) -> fastexcel.ExcelSheet:
    def load(name: str) -> fastexcel.ExcelSheet:
        return book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")

    names = book.sheet_names
    if (wanted := task.options.sheet) is not None:
        known = {str(number): name for number, name in enumerate(names, 1)}
        known |= {name.strip().casefold(): name for name in names}
        if wanted.strip().casefold() not in known:
            detail = f"There is no sheet {quoted(wanted)}. {suggestion(wanted, names)}"
            raise InvalidInput("unknown_sheet", detail)
        return load(known[wanted.strip().casefold()])
    if task.like and task.like.read_as.sheet in names:
        return load(task.like.read_as.sheet)
    cover = None
    for sheet in map(load, names):
        if sheet.visible == "visible" and sheet.width:
            if sheet.width > 1 and sheet.height > 1:
                return sheet
            cover = cover or sheet
    if cover is None:
        raise no_rows()
    return cover


def _exact(texts: pl.Series, numbers: pl.Series) -> pl.Series:
    """The cells as text with every digit of their numbers; a time of day loses its zero date."""
    rounded = (texts.cast(pl.Float64, strict=False) != numbers) & numbers.is_finite()
    exact = numbers.cast(pl.String).zip_with(rounded.fill_null(False), texts)
    return exact.str.strip_prefix("1899-12-31 ").alias(texts.name)
