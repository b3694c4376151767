"""The table and the options in a JSON predict request.

A parser holds the GIL, so one call on a long body would stall every other request. Long lists of
rows are therefore parsed in pieces, and straight into columns where that is possible.
"""

import re
from contextlib import suppress
from functools import lru_cache
from itertools import chain, pairwise
from typing import Any

import msgspec

from foldwise.api.bodies import parse_json
from foldwise.contract.models import CallOptions, PredictRequest
from foldwise.contract.validation import validated
from foldwise.errors import InvalidInput
from foldwise.operations.predict import Table

SHORT_BYTES = 16_384
_PIECE_BYTES = 2**18
# A struct finds a key that is out of order by trying each of its fields.
_MOST_FIELDS = 128

_UP_TO_ROWS = re.compile(rb'\s*(?:\{[^\[{]{0,1000}"rows"\s*:\s*)?\[')


def read_table(
    text: bytes, names: tuple[str, ...], query: CallOptions
) -> tuple[Table, CallOptions]:
    """`names` are the columns that the model needs. Others may be left out."""
    if len(text) > SHORT_BYTES and len(cuts := _cuts(text)) > 1:
        with suppress(InvalidInput):  # The whole gives the fault its right place, if it is one.
            return _read_in_pieces(text, cuts, names, query)
    return _read_whole(text, query)


def _read_whole(text: bytes, query: CallOptions) -> tuple[Table, CallOptions]:
    body = parse_json(text)
    if type(body) is list:
        body = {"rows": body}
    if type(body) is dict and len(body) == 1 and _are_rows(rows := body.get("rows")):
        return rows, query  # type: ignore[return-value]
    request = validated(PredictRequest, body)
    return (request.columns or {}) if request.rows is None else request.rows, request.over(query)


def _are_rows(rows: Any) -> bool:
    return type(rows) is list and set(map(type, rows)) <= {dict}


def _cuts(text: bytes) -> list[int]:
    """Where the first row starts, and where some later ones seem to.

    A cut inside a string or a nested value leaves a piece that is not JSON, so it cannot mislead.
    """
    start = _UP_TO_ROWS.match(text)
    cuts = [start.end()] if start else []
    while cuts and (end := text.rfind(b"},", cuts[-1], cuts[-1] + _PIECE_BYTES)) >= 0:
        cuts.append(end + 2)
    return cuts


def _read_in_pieces(
    text: bytes, cuts: list[int], names: tuple[str, ...], query: CallOptions
) -> tuple[Table, CallOptions]:
    last_rows, options = _read_whole(text[: cuts[0]] + text[cuts[-1] :], query)
    if not isinstance(last_rows, list) or not last_rows:
        return _read_whole(text, query)
    pieces = [b"[%b]" % text[start : stop - 1] for start, stop in pairwise(cuts)]
    if options.id_column is not None and options.id_column not in names:
        names += (options.id_column,)
    if len(names) <= _MOST_FIELDS:
        # A row may lack a column or hold NaN, and a struct's field cannot have every name.
        with suppress(ValueError, KeyError, RecursionError):
            return _as_columns(pieces, last_rows, names), options
    rows = []
    for piece in pieces:
        if not _are_rows(some := parse_json(piece)):
            return _read_whole(text, query)
        rows += some
    return rows + last_rows, options


def _as_columns(
    pieces: list[bytes], last_rows: list[dict[str, Any]], names: tuple[str, ...]
) -> dict[str, list[Any]]:
    decode = _row_decoder(names).decode
    cells: list[Any] = []
    for piece in pieces:
        cells += chain.from_iterable(map(msgspec.structs.astuple, decode(piece)))
    cells += [row[name] for row in last_rows for name in names]
    return {name: cells[place :: len(names)] for place, name in enumerate(names)}


@lru_cache(maxsize=256)
def _row_decoder(names: tuple[str, ...]) -> msgspec.json.Decoder[Any]:
    fields = {f"field_{place}": name for place, name in enumerate(names)}
    row = msgspec.defstruct("Row", fields, rename=fields, gc=False)
    return msgspec.json.Decoder(list[row])  # type: ignore[valid-type]
