"""A model in memory: warmed, timed and weighed."""

import gc
import sys
import time
from dataclasses import dataclass
from types import FunctionType, ModuleType

import numpy as np

from foldwise.ingest.table import Reading
from foldwise.ml.model import Model
from foldwise.ml.preparation.schema import example_row

QUICK_SECONDS = 0.001
"""Work that is shorter than this costs less to do at once than to hand to a thread."""

_MOST_QUICK_ROWS = 64


@dataclass(frozen=True)
class Loaded:
    """A model whose next call has nothing left to import, compile or index."""

    id: str
    model: Model
    reading: Reading  # Of the file that it trained on.
    quick_rows: int  # How many rows it predicts within `QUICK_SECONDS`. It may be none.


def warm_up(model: Model) -> int:
    """Make the calls that are slow the first time, and return the model's `quick_rows`."""
    inputs = model.header.inputs
    row = example_row(inputs, model.header.profiles)
    # Categories are indexed by other spellings when the first one is not found.
    odd = {coder.name: "-0.123456789" if coder.categories else None for coder in inputs}
    model.predict_proba([row, odd])
    quick_rows = min(int(QUICK_SECONDS / _seconds_for(model, row)), _MOST_QUICK_ROWS)
    model.predict_proba([row] * quick_rows)
    return quick_rows


def _seconds_for(model: Model, row: dict[str, object]) -> float:
    timings = []
    for _ in range(3):
        started = time.perf_counter()
        model.predict_proba([row])
        timings.append(time.perf_counter() - started)
    return max(min(timings), 1e-6)


def bytes_held(root: object) -> int:
    """The memory of an object and all that it refers to, apart from code."""
    seen, pending, total = set(), [root], 0
    while pending:
        thing = pending.pop()
        if id(thing) in seen or isinstance(thing, type | ModuleType | FunctionType):
            continue
        seen.add(id(thing))
        total += sys.getsizeof(thing)
        pending += [thing.base] if isinstance(thing, np.ndarray) else gc.get_referents(thing)
    return total
