"""The hashes by which a model knows a row again, in a file of any format and order.

A row has two. One is of its inputs, as the model's own coders give them, so that a later file's
other categories and spellings do not show. The other tells apart rows whose inputs are equal: it
is of the id, or where there is none, of the features that selection left out.
"""

from collections.abc import Sequence

import numpy as np
import polars as pl

from foldwise.ml.compiled.identity.hashes import add_cells, hash_texts
from foldwise.ml.compiled.layout import Floats, Integers


def hash_columns(values: Floats, places: Sequence[int] | Integers, first: int = 0) -> Integers:
    """Of some columns of (rows, columns). The hashes of a row's parts combine by `^`."""
    hashes = np.zeros(len(values), np.int64)
    add_cells(values, np.array(places, np.int64), first, hashes)
    return hashes


def hash_ids(cells: pl.Series) -> Integers:
    """A whole number stands for itself, be it spelled `1200`, `001200`, `1,200` or `1200.0`."""
    if cells.dtype.is_integer() or cells.dtype.is_temporal():
        return cells.cast(pl.Int64).fill_null(-1).to_numpy()
    texts = cells.cast(pl.String).fill_null("-1")
    has_marks = texts.str.contains_any([",", "."]).any()
    bare = texts.str.replace_all(r",|\.0*$", "") if has_marks else texts
    whole = bare.cast(pl.Int64, strict=False)
    hashes = whole.fill_null(0).to_numpy(writable=True)
    if len(others := texts.filter(whole.is_null())):
        # An upload takes any NUL out of its cells.
        joined = np.frombuffer(bytearray(others.str.join("\0").item() + "\0", "utf-8"), np.uint8)
        hash_texts(joined, own := np.empty(len(others), np.int64))
        hashes[whole.is_null().to_numpy()] = own
    return hashes


def only_number_rows(ids: Integers) -> bool:
    """Whether ids count the rows from 0 or 1, so that another export may give a row another."""
    return len(ids) > 0 and ids[0] in (0, 1) and bool((np.diff(ids) == 1).all())
