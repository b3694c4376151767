"""Typing a whole grid: the user's options, an earlier file's rules, and what columns share."""

from collections.abc import Iterator
from typing import Any, cast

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
from foldwise.ingest.notation import Evidence, agreed, weigh
from foldwise.ingest.profile import Typed
from foldwise.ingest.subject import Subject


def type_columns(
    grid: Grid, options: UploadOptions, like: Reading | None
) -> tuple[list[Typed], Evidence]:
    """Each column typed, and the file's notation. Empties the grid, to free its memory."""
    subjects = list(_subjects(grid, options, like))
    typed: dict[int, Typed] = {}
    evidence: dict[int, Evidence] = {}
    waiting: dict[int, Distinct] = {}
    for index, subject in reversed(list(enumerate(subjects))):
        cells = grid.columns.pop()
        if is_native(cells, subject):
            typed[index] = type_native(cells, subject)
            continue
        distinct = Distinct.of(as_text(cells), subject.rule)
        evidence[index] = own = weigh(distinct.texts)
        if (own.either_number and not own.decimal) or (own.either_date and own.day_first is None):
            waiting[index] = distinct
        else:
            typed[index] = _infer(distinct, subject, own, Evidence(), options, grid, like)
    shared = agreed(
        evidence[index]
        for index, column in typed.items()
        if index in evidence and column.rule.type in ("numeric", "datetime")
    )
    for index, distinct in sorted(waiting.items()):
        typed[index] = _infer(
            distinct, subjects[index], evidence[index], shared, options, grid, like
        )
    for index, subject in enumerate(subjects):
        typed[index].warnings = subject.warnings
        typed[index].reason = subject.given_by or typed[index].reason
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
            subject.rule = subject.ruled(
                missing=tuple(sorted({*subject.rule.missing, *map(trim, options.missing)})),
                not_missing=tuple(sorted(kept.union(subject.rule.not_missing))),
                keep_case=subject.rule.keep_case or name in keep_case,
                boolean=False,
            )
        yield subject


def _infer(
    distinct: Distinct,
    subject: Subject,
    own: Evidence,
    shared: Evidence,
    options: UploadOptions,
    grid: Grid,
    like: Reading | None,
) -> Typed:
    """Type a column in the notation that it, the user, an earlier file or its neighbours give."""
    earlier = subject.rule if like and subject.name in like.rules else None
    decimal = own.decimal or options.decimal or (earlier.decimal if earlier else None)
    orders = (options.day_first, own.day_first, earlier.day_first if earlier else None)
    day_first = next((order for order in orders if order is not None), None)
    changes: dict[str, Any] = {}
    if (mark := decimal or shared.decimal) == ",":
        points = subject.rule.thousands_points or bool(distinct.texts.str.contains(r"\.").any())
        changes |= {"decimal": mark, "thousands_points": points}
    elif mark and earlier:
        changes |= {"decimal": mark, "thousands_points": False}
    if day_first is not None or shared.day_first is not None:
        changes["day_first"] = shared.day_first if day_first is None else day_first
    elif own.either_date:
        changes["day_first"] = "/" not in own.either_date or grid.read_as.delimiter == ";"
    if changes:
        subject.rule = subject.ruled(**changes)
    typed = infer(distinct, subject)
    if typed.rule.type == "numeric" and own.either_number and decimal is None:
        _doubt_number(own.either_number, subject, shared, grid)
    if typed.rule.type == "datetime" and own.either_date and day_first is shared.day_first is None:
        order = "day" if typed.rule.day_first else "month"
        subject.warn(
            "ambiguous_date",
            f"Nothing in column {quoted(subject.name)} says whether {quoted(own.either_date)} has "
            f"the day or the month first. It is read {order} first; if that is wrong, pass "
            f"`day_first={str(not typed.rule.day_first).lower()}`.",
        )
    return typed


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
