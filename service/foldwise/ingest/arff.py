"""Weka's ARFF, with dense rows, sparse rows or both."""

import re
from array import array
from datetime import datetime

import numpy as np
import polars as pl

from foldwise.cells.moments import seconds_of, spell_moment
from foldwise.contract.datasets import ReadAs
from foldwise.errors import InvalidInput, quoted
from foldwise.ingest.arff_header import (
    VALUE,
    Attribute,
    invalid,
    read_attributes,
    split_values,
    unquote,
)
from foldwise.ingest.decoding import Text
from foldwise.ingest.dialect import LONG_LINE, Dialect
from foldwise.ingest.grid import BATCH_CELLS, Grid, Task, no_rows
from foldwise.ingest.sparse import Entries

_PAIR = re.compile(rf"([0-9]{{1,9}}+)\s++({VALUE})")
_SPARSE = re.compile(rf"\{{\s*+((?:[0-9]{{1,9}}+\s++(?:{VALUE})\s*+,?\s*+)*+)\}}\s*+(?:%.*)?")
_WEIGHT = re.compile(r", ?\{ ?[0-9.]{1,20} ?\}$")


def read_arff(text: Text, task: Task) -> Grid:
    """The instances, with the types that the header declares."""
    entries, numbers = Entries(), array("q")
    chunks: list[pl.Series] = []
    cells: list[str] = []
    weighted = False
    with text.lines() as stream:
        stripped = enumerate(map(str.strip, stream), 1)
        lines = ((number, line) for number, line in stripped if line and line[0] != "%")
        attributes = read_attributes(lines, task)
        for number, line in lines:
            if line.endswith("}") and (weight := _WEIGHT.search(line)):
                line, weighted = line[: weight.start()], True
            task.check_size(entries.n_rows + 1, len(attributes))
            if len(line) > LONG_LINE:  # Refuse a line of too many values before it is split.
                task.check_size(1, Dialect(",", "'").count_cells(line))
            columns, values = _row(number, line, len(attributes))
            entries.add_row(columns)
            numbers.append(number)
            cells += values
            if len(cells) >= BATCH_CELLS:
                chunks.append(pl.Series(cells, dtype=pl.String))
                cells = []
    if not numbers:
        raise no_rows()
    read_as = ReadAs(format="arff", encoding=text.encoding, header=True)
    grid = Grid([attribute.name for attribute in attributes], [], read_as, lines=np.array(numbers))
    listed = pl.concat([*chunks, pl.Series(cells, dtype=pl.String)], rechunk=True)
    for index, (rows, at) in enumerate(entries.by_column(range(len(attributes)))):
        attribute, given = attributes[index], listed.gather(at)
        if attribute.date_format:
            given = _iso_dates(given, attribute, np.array(numbers)[rows].tolist())
        source = np.full(entries.n_rows, len(at))
        source[rows] = np.arange(len(at))
        grid.columns.append(given.extend_constant(attribute.omitted, 1).gather(source))
        if attribute.type:
            grid.declared[index] = attribute.type
    if weighted:
        detail = "The file gives some rows a weight. Weights are not read: every row counts once."
        grid.warn("weights_ignored", detail)
    return grid


def _row(number: int, line: str, width: int) -> tuple[range | list[int], list[str]]:
    """The columns that a line gives values for, and the values."""
    if line.startswith("{"):
        match = _SPARSE.fullmatch(line)
        pairs = _PAIR.findall(match[1]) if match else []
        columns = [int(column) for column, _ in pairs]
        if match is None or max(columns, default=0) >= width or len({*columns}) < len(columns):
            raise invalid(number, line, f"a sparse row with different indices below {width}")
        return columns, [unquote(value) for _, value in pairs]
    values = split_values(line) or []
    if len(values) == 1 < width:
        values = line.split()
    if len(values) == width + 1 and not values[-1]:
        values.pop()
    if len(values) != width:
        raise invalid(number, line, f"a row of {width} values, one for each attribute")
    return range(width), values


def _iso_dates(cells: pl.Series, attribute: Attribute, numbers: list[int]) -> pl.Series:
    known: dict[str, str | None] = {"?": None, "": None}
    texts = [text.strip() for text in cells.to_list()]
    for number, text in zip(numbers, texts, strict=True):
        try:
            if text not in known:
                moment = datetime.strptime(text, attribute.date_format or "")
                known[text] = spell_moment(seconds_of(moment))
        except ValueError, re.error:
            raise InvalidInput(
                "invalid_arff",
                f"Line {number} holds {quoted(text)} for {quoted(attribute.name)}, which does not "
                "fit the attribute's date format. Correct one or the other.",
            ) from None
    return pl.Series([known[text] for text in texts], dtype=pl.String)
