"""Whole columns at once. These only speed up the scalar readers, which define the answer."""

import re
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from foldwise.cells.numbers import CURRENCY, OTHER_MARK
from foldwise.contract.datasets import DecimalMark

Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]
Codes = NDArray[np.integer[Any]]

# A polars expression costs as much as a Python loop over this many cells.
FEW = 200

_DATES = {
    r"[12][0-9]{3}-[0-9]{2}-[0-9]{2}": "%Y-%m-%d",
    r"[12][0-9]{3}/[0-9]{2}/[0-9]{2}": "%Y/%m/%d",
    r"[0-9]{1,2}/[0-9]{1,2}/[12][0-9]{3}": "{0}/{1}/%Y",
    r"[0-9]{1,2}-[0-9]{1,2}-[12][0-9]{3}": "{0}-{1}-%Y",
    r"[0-9]{1,2}\.[0-9]{1,2}\.[12][0-9]{3}": "{0}.{1}.%Y",
}
_MINUTES = r"[0-9]{1,2}:[0-5][0-9]"
_SECONDS = rf"{_MINUTES}:[0-5][0-9](?:\.[0-9]{{1,6}})?"
_CLOCKS = {"": "", f" {_MINUTES}": " %H:%M"} | {
    f"{gap}{_SECONDS}{zone}": f"{gap}%H:%M:%S%.f{directive}"
    for gap in " T"
    for zone, directive in {"": "", "Z": "Z", "[-+][01][0-9]:[0-5][0-9]": "%:z"}.items()
}


def matching(texts: pl.Series, pattern: str) -> Mask:
    """Which of the texts, none of them null, hold a match."""
    if len(texts) > FEW:
        return texts.str.contains(pattern).to_numpy()
    search = re.compile(pattern).search
    return np.array([search(text) is not None for text in texts.to_list()], dtype=bool)


def pick(texts: pl.Series, mask: Mask) -> list[str]:
    """The texts where `mask` is true."""
    if len(texts) > FEW:
        return texts.filter(pl.Series(mask)).to_list()
    return [text for text, wanted in zip(texts.to_list(), mask.tolist(), strict=True) if wanted]


def own_categorical() -> pl.Categorical:
    """A dtype whose codes count from 0, where the default shares them across the process."""
    return pl.Categorical(pl.Categories.random())


def factorise(cells: pl.Series) -> tuple[pl.Series, Codes]:
    """Texts, perhaps some unused, and each cell's index into them; null is one past the end."""
    dtype = cells.dtype
    if isinstance(dtype, pl.Enum):
        texts = dtype.categories
    else:
        if not isinstance(dtype, pl.Categorical) or dtype.categories.is_global():
            dtype = own_categorical()
            cells = cells.cast(pl.String).cast(dtype)
        texts = dtype.categories.to_series()
    if len(cells) <= FEW and len(texts) <= FEW:
        index = {text: code for code, text in enumerate([*texts.to_list(), None])}
        return texts, np.array([index[cell] for cell in cells.to_list()], dtype=np.uint32)
    codes = cells.to_physical()
    if codes.has_nulls():
        codes = codes.cast(pl.UInt32).fill_null(len(texts))
    return texts, codes.to_numpy()


def floats(cells: pl.Series) -> Floats:
    """A fresh array of the cells that are plain finite numbers, with NaN for the others."""
    if cells.dtype == pl.Int64:  # A cast in polars takes 0.1 ms, however few the cells.
        return cells.to_numpy().astype(np.float64)
    cells = cells if cells.dtype == pl.Float64 else cells.cast(pl.Float64, strict=False)
    values: Floats = cells.to_numpy(writable=True)
    values[np.isinf(values)] = np.nan
    return values


def seconds(cells: pl.Series) -> Floats:
    """A column of dates or datetimes as seconds, with NaN for null."""
    if not isinstance(cells.dtype, pl.Datetime) or cells.dtype.time_unit != "us":
        cells = cells.dt.epoch("us")
    return floats(cells.cast(pl.Int64)) / 1e6


def common_numbers(texts: pl.Series, plain: Floats, decimal: DecimalMark) -> Floats:
    """The texts in the commonest forms of a number, given their `floats`; NaN for the others."""
    values = plain.copy() if decimal == "." else np.full(len(texts), np.nan)
    if np.count_nonzero(left := np.isnan(values)) <= FEW:
        return values
    point, group = re.escape(decimal), re.escape(OTHER_MARK[decimal])
    # A lone thousands point is left out, since the rule decides what 1.234 is.
    grouped = rf"[1-9][0-9]{{0,2}}(?:{group}[0-9]{{3}})+{point}[0-9]+"
    digits = rf"(?:[0-9]+(?:{point}[0-9]+)?|{grouped})"
    form = rf"^-?(?:(?:{CURRENCY}) ?{digits}|{digits}(?: ?(?:{CURRENCY}|%))?)$"
    if (left := left & matching(texts, form)).any():
        bare = texts.filter(pl.Series(left)).str.replace_all(rf"[^-0-9{point}]", "")
        values[left] = floats(bare.str.replace(",", ".", literal=True))
    return values


def common_moments(texts: pl.Series, day_first: bool) -> Floats:
    """The texts in the commonest forms of a date, with NaN for those left to the scalar."""
    values = np.full(len(texts), np.nan)
    if len(texts) <= FEW:
        return values
    order = ("%d", "%m") if day_first else ("%m", "%d")
    sample = texts.gather_every(len(texts) // 10).to_list()
    for day, day_format in _DATES.items():
        for clock, clock_format in _CLOCKS.items():
            if any(re.match(form := f"^{day}{clock}$", text) for text in sample):
                fits = matching(texts, form)
                layout = day_format.format(*order) + clock_format
                parsed = texts.filter(pl.Series(fits)).str.to_datetime(
                    layout, time_unit="us", strict=False, cache=False
                )
                values[fits] = seconds(parsed)
    return values
