"""Where to put a cut between two training values."""

import numpy as np

from foldwise.ml.compiled.jit import step


@step
def midpoint(low: float, high: float) -> float:
    """Halfway, and such that `low <= cut < high`. It reads 2.45 and not 2.4499999999999997."""
    middle = low / 2 + high / 2  # Halved first, so that the sum cannot overflow.
    tidy = float(np.rint(middle * 1e9)) / 1e9
    if abs(middle) < 1e6 and abs(tidy - middle) < (high - low) / 1000:
        middle = tidy
    return middle if low <= middle < high else low  # Between neighbouring floats it rounds up.
