"""Typing a whole grid: the user's options, an earlier file's rules, and what columns share."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import cast

import polars as pl

from foldwise.cells.rule import MARKERS, WORD_MARKERS, CellRule
from foldwise.cells.text import trim
from foldwise.contract.datasets import ColumnType, UploadOptions
from foldwise.errors import InvalidInput, quoted, unknown_column
from foldwise.ingest.distinct import Distinct
from foldwise.ingest.grid import Grid, Reading
from foldwise.ingest.inference import infer
from foldwise.ingest.keys import named_like_key
from foldwise.ingest.names import position_name
from foldwise.ingest.native import as_text, is_native, type_native
from foldwise.ingest.notation import Evidence, agreed, settle, weigh
from foldwise.ingest.profile import Typed
from foldwise.ingest.subject import Subject

_RELEASED = pl.Series(dtype=pl.Null)
# A shorter column's time is mostly Python's, which threads cannot share.
_ROWS_FOR_THREADS = 50_000
_MOST_THREADS = 4


def type_columns(
    grid: Grid, options: UploadOptions, like: Reading | None
) -> tuple[list[Typed], Evidence]:
    """Each column typed, and the file's notation. Empties the grid, to free its memory."""
    subjects = list(_subjects(grid, options, like))
    typed: dict[int, Typed] = {}
    telling: list[Evidence] = []
    waiting: dict[int, tuple[Distinct, Evidence]] = {}

    def decide(index: int, distinct: Distinct, own: Evidence, shared: Evidence) -> None:
        subject = subjects[index]
        earlier = like.read_as if like and subject.name in like.rules else None
        subject.rule, doubts = settle(subject.rule, distinct.texts, own, shared, options, earlier)
        typed[index] = column = infer(distinct, subject)
        if column.rule.type == "numeric" and doubts.either_number:
            column.is_guessed = True
            _doubt_number(doubts.either_number, subject, shared, grid)
        if column.rule.type == "datetime" and doubts.either_date:
            _doubt_date(doubts.either_date, subject)

    def type_alone(index: int) -> None:
        cells, grid.columns[index] = grid.columns[index], _RELEASED
        if is_native(cells, subjects[index]):
            typed[index] = type_native(cells, subjects[index])
            return
        distinct = Distinct.of(as_text(cells), subjects[index].rule)
        own = weigh(distinct, index in grid.with_fractions)
        if (own.either_number and not own.decimal) or (own.either_date and own.day_first is None):
            waiting[index] = distinct, own
            return
        decide(index, distinct, own, Evidence())
        if typed[index].rule.type in ("numeric", "datetime"):
            telling.append(own)

    with ThreadPoolExecutor(min(pl.thread_pool_size(), _MOST_THREADS)) as pool:
        is_tall = len(grid.columns[0]) >= _ROWS_FOR_THREADS
        list((pool.map if is_tall else map)(type_alone, range(len(subjects))))
    shared = agreed(telling)
    for index, (distinct, own) in sorted(waiting.items()):
        decide(index, distinct, own, shared)
    for index, subject in enumerate(subjects):
        column = typed[index]
        column.warnings, column.reason = subject.warnings, subject.given_by or column.reason
        if shared.decimal == "," and column.values.dtype == pl.Int64:
            column.rule = column.rule.changed(decimal=",")  # For the fractions of a later file.
    return [typed[index] for index in range(len(subjects))], shared


def _subjects(grid: Grid, options: UploadOptions, like: Reading | None) -> Iterator[Subject]:
    types = {trim(name): kind for name, _, kind in (e.rpartition(":") for e in options.type)}
    keep_case = set(map(trim, options.keep_case))
    not_missing = set(map(trim, options.not_missing))
    markers = {text for text in not_missing if text in MARKERS or text.lower() in WORD_MARKERS}
    names = set(grid.names)
    named = {"type": set(types), "keep_case": keep_case, "not_missing": not_missing - markers}
    for option, chosen in named.items():
        if unknown := chosen - names:
            raise unknown_column(option, min(unknown), grid.names)
    plain = CellRule(type="categorical")
    for index, name in enumerate(grid.names):
        earlier = like.rules.get(name) if like and name not in like.empty else None
        subject = Subject(name, earlier or plain, grid.place, named_like_key(name))
        subject.key_name |= name == position_name(0) and grid.read_as.header is True
        if name in types:
            subject.given, subject.given_by = cast(ColumnType, types[name]), "Set by `type`."
        elif earlier:
            subject.given, subject.given_by = earlier.type, "As in the dataset named by `like`."
        elif index in grid.declared:
            subject.given, subject.given_by = grid.declared[index], "Declared by the file."
        if earlier or options.missing or not_missing or keep_case:
            kept = markers | (MARKERS | WORD_MARKERS if name in not_missing else set())
            subject.rule = subject.rule.changed(
                missing=tuple(sorted({*subject.rule.missing, *map(trim, options.missing)})),
                not_missing=tuple(sorted(kept.union(subject.rule.not_missing))),
                keep_case=subject.rule.keep_case or name in keep_case,
                boolean=False,
                width=0,
            )
        yield subject


def _doubt_date(text: str, subject: Subject) -> None:
    day_first = subject.rule.day_first
    subject.warn(
        "ambiguous_date",
        f"Nothing in column {quoted(subject.name)} says whether {quoted(text)} has the day or the "
        f"month first. It is read {'day' if day_first else 'month'} first; if that is wrong, pass "
        f"`day_first={str(not day_first).lower()}`.",
    )


def _doubt_number(text: str, subject: Subject, shared: Evidence, grid: Grid) -> None:
    """Speak up about a cell such as 1,234, unless it is a plain fraction in a plain file."""
    either = f"In column {quoted(subject.name)}, {quoted(text)} could be a fraction or thousands."
    if "," in text and shared.decimal is None:
        raise InvalidInput(
            "ambiguous_number",
            f"{either} Pass `decimal=.` if its comma marks thousands, or `decimal=,` if it is "
            "the decimal mark.",
        )
    european = shared.decimal == "," or (shared.decimal is None and grid.read_as.delimiter == ";")
    if "," in text or european:
        subject.warn(
            "ambiguous_number",
            f"{either} It is read as {subject.rule.parse(text):g}; the `decimal` option sets the "
            "decimal mark.",
        )
