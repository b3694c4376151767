"""Cells that can be predicted, but that training gave no reason to trust the answer for."""

import math
from typing import Any

from foldwise.cells.coder import Coder
from foldwise.cells.moments import spell_moment
from foldwise.cells.numbers import spell_number
from foldwise.contract.base import Notice
from foldwise.errors import quoted
from foldwise.ml.compiled.layout import Floats
from foldwise.ml.preparation.profile import InputProfile


def usual_range(coder: Coder, profile: InputProfile | None) -> tuple[float, float]:
    """The coded values that earn no warning: the training range, and its width on either side."""
    if coder.type == "categorical":
        return 0.0, math.inf  # An unseen category's code is negative.
    if profile is None:
        return -math.inf, math.inf
    width = profile.high - profile.low or max(abs(profile.low), 1.0)
    return profile.low - width, profile.high + width


def warn_of_unusual(
    coder: Coder, profile: InputProfile | None, cells: Any, column: Floats
) -> list[Notice]:
    """One warning, or none, for a `column` and the `cells` that it was coded from."""
    low, high = usual_range(coder, profile)
    rows = ((column < low) | (column > high)).nonzero()[0]
    if not len(rows):
        return []
    found = f"such as {quoted(cells[int(rows[0])])} in row {rows[0]}; rows affected: {len(rows):,}"
    if coder.type == "categorical" or profile is None:
        code = "unseen_category"
        fault = (
            f"a category that training did not, {found}. They are predicted without what it "
            "might tell."
        )
    else:
        spell = spell_moment if coder.reads == "datetime" else spell_number
        code = "out_of_range"
        fault = (
            f"a value far outside the training range of {spell(profile.low)} to "
            f"{spell(profile.high)}, {found}. They are predicted as they are; check the unit."
        )
    return [
        Notice(code=code, detail=f"Column {quoted(coder.name)} has {fault}", columns=[coder.name])
    ]
