"""Support vectors, laid out for scoring rows."""

from dataclasses import dataclass

import numpy as np

from foldwise.ml.compiled.kernels.scores import score_by_support
from foldwise.ml.compiled.kernels.values import BLOCK
from foldwise.ml.compiled.lanes.kind import DOUBLES
from foldwise.ml.compiled.layout import Floats, Integers
from foldwise.ml.kernels.functions import Anchors, packed, round_up
from foldwise.ml.learners.svm.layout import Layout
from foldwise.ml.preparation.vectors import Vectors

UNOPPOSED = 1e300
"""The score of a class that is in no machine."""


@dataclass(frozen=True)
class Support:
    """Of one candidate or several. Each class is padded to whole panels, with coefficients of 0."""

    panels: Floats
    starts: Integers  # (classes + 1,)
    coefficients: Floats  # (candidates, classes, support)

    @classmethod
    def of(cls, layout: Layout, coefficients: Floats) -> Support:
        """From (candidates, classes, points)."""
        used = np.flatnonzero(coefficients.any(axis=(0, 1)))
        firsts = np.searchsorted(used, layout.starts)
        starts = np.cumsum([0, *round_up(np.diff(firsts), DOUBLES)])
        places = np.arange(len(used)) + np.repeat((starts - firsts)[:-1], np.diff(firsts))
        points = np.zeros(starts[-1], np.int64)
        kept = np.zeros((*coefficients.shape[:2], starts[-1]))
        points[places], kept[:, :, places] = used, coefficients[:, :, used]
        return cls(Anchors.of(layout.points.take(points)).panels, starts, kept)

    def scores(self, points: Vectors, curves: Floats, machines: Integers, biases: Floats) -> Floats:
        """(candidates, classes, rows), from (candidates, 4) and (candidates, machines)."""
        n_candidates, n_classes, n_support = self.coefficients.shape
        n_rows, n_numbers = points.numbers.shape
        scores = np.full((n_candidates, n_classes, n_rows), UNOPPOSED)
        score_by_support(
            packed(points),
            n_numbers,
            self.panels,
            self.starts,
            curves,
            self.coefficients,
            machines,
            biases,
            np.empty((BLOCK + 1) * n_support),
            scores,
        )
        return scores
