"""A learner that records what each of its fits was given."""

import numpy as np
import pytest

from foldwise.ml.learners import LEARNERS
from foldwise.ml.learners.base import Params
from foldwise.ml.learners.majority import ClassShares, Majority


class SpyParams(Params):
    level: int = 0


@pytest.fixture
def fits(monkeypatch):
    """Registers `spy`. Each entry is a fit's sample, and the first feature of the rows it got."""
    seen = []

    class Watched(ClassShares):
        def predict(self, values):
            self.asked.extend(values[:, 0].astype(int).tolist())
            return super().predict(values)

    class Spy(Majority):
        name, params = "spy", SpyParams

        def fit(self, train, params, seed, threads):
            fitted = Watched(train.class_counts / len(train.rows))
            object.__setattr__(fitted, "asked", [])
            seen.append((train, fitted.asked))
            return fitted

        def predict_left_out(self, train, params):
            return None

    monkeypatch.setitem(LEARNERS, "spy", Spy())
    return seen


def numbered(n_rows, **columns):
    """A table whose first feature tells its row, to the spy."""
    return {"x": np.arange(n_rows) + 0.5, **columns, "y": np.arange(n_rows) * 7 // 3 % 2}
