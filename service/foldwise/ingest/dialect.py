"""How delimited text separates and quotes its cells."""

import csv
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import clevercsv

from foldwise.cells.text import trim
from foldwise.ingest.grid import Task

_DELIMITERS = (",", ";", "\t", "|", " ")
_SAMPLE_LINES = 24
_SAMPLE_CHARACTERS = 2_500

# The default refuses a cell of 128 KiB. The upload limit is what bounds a cell here.
csv.field_size_limit(2**31 - 1)


@dataclass(frozen=True)
class Dialect:
    """A delimiter, a quote or none, and whether a backslash escapes that quote."""

    delimiter: str
    quote: str | None = '"'
    escape: str | None = None

    def split(self, lines: Iterable[str], strict: bool = False) -> Iterator[list[str]]:
        """The cells of each record. Spaces may come before a quoted cell."""
        if self.delimiter == " ":
            lines = (line.strip(" \n") + "\n" for line in lines)
        return csv.reader(
            lines,
            delimiter=self.delimiter,
            quotechar=self.quote,
            quoting=csv.QUOTE_MINIMAL if self.quote else csv.QUOTE_NONE,
            escapechar=self.escape,
            skipinitialspace=True,
            strict=strict,
        )


def stated_delimiter(first_line: str) -> str | None:
    """The delimiter that a `sep=;` line names for Excel."""
    match = re.fullmatch(r'"?sep=([^"\'\\\0\n])"?[,;\t]*\n?', first_line, re.IGNORECASE)
    return match[1] if match else None


def find_dialect(head: list[str], task: Task) -> Dialect:
    """The dialect of a file that starts with the lines `head`."""
    lines = [line for line in head if line.strip()]
    delimiter = task.options.delimiter or stated_delimiter(head[0])
    if not delimiter and task.like and trim(lines[0]).strip('"') in task.like.rules:
        # The header is one known name, so the spaces and commas below it are part of the cells.
        delimiter = "\t"
    found = clevercsv.Detector().detect(
        _sample(lines), delimiters=[delimiter] if delimiter else _DELIMITERS
    )
    if not delimiter:
        delimiter = found.delimiter if found and found.delimiter in _DELIMITERS else ","
    text = "".join(lines)
    quote = task.options.quote or _quote(text, delimiter)
    if quote == "none":
        return Dialect(delimiter, None)
    escapes = found and found.escapechar == "\\" and f"\\{quote}" in text
    return Dialect(delimiter, quote, "\\" if escapes else None)


def _sample(lines: list[str]) -> str:
    """Whole lines from the top and from further down, where no title is; cut if they are wide."""
    chosen = lines[:_SAMPLE_LINES]
    if len(lines) > _SAMPLE_LINES and not any(line.count('"') % 2 for line in lines):
        chosen = lines[-_SAMPLE_LINES:]
    size = sum(map(len, chosen))
    chosen = chosen[: max(4, len(chosen) * _SAMPLE_CHARACTERS // size)]
    return "".join(line[:_SAMPLE_CHARACTERS].rstrip("\n") + "\n" for line in chosen)


def _quote(text: str, delimiter: str) -> str:
    """Double quotes, unless more cells are wrapped in single ones: an apostrophe is no quote."""
    edge = re.escape(delimiter) + r"\n"

    def wrapped(quote: str) -> int:
        cell = rf"(?<![^{edge}]) ?{quote}(?:[^{quote}\\\n]|\\.|{quote}{quote})*+{quote} *+(?![^{edge}])"
        return len(re.findall(cell, text))

    if "'" not in text or (single := wrapped("'")) <= wrapped('"'):
        return '"'
    return "'" if single >= 0.9 * len(re.findall(rf"(?<![^{edge}]) ?'", text)) else '"'
