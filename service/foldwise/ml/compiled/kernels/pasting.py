"""A way to compile the solver's large steps."""

from collections.abc import Callable
from typing import cast

import numba

from foldwise.ml.compiled.jit import Arguments, Result


def pasted(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """For a step with one caller. A `step` is compiled again for each level of calls above it."""
    return cast(Callable[Arguments, Result], numba.njit(function, inline="always"))
