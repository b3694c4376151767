"""Each class's Hessian as a diagonal plus a few rows' part, inverted by Woodbury's identity.

Classes that are nearly apart in many dimensions leave the curvature to the rows between them.
"""

from typing import NamedTuple

import numpy as np

from foldwise.ml.compiled.layout import Floats, Integers
from foldwise.ml.learners.logistic.loss import LogLoss, Mask, Shares

LEAST_LEFT = 0.02
"""Of the diagonal, beside the rows' part. It keeps the matrix well conditioned."""


class LowRank(NamedTuple):
    scales: Floats  # (classes, weights): they bring what is left of the diagonal to 1.
    factors: Floats  # (classes, rows, weights), so scaled.
    inverses: Floats  # (classes, rows, rows)

    @classmethod
    def of(
        cls, loss: LogLoss, shares: Shares, rows: Integers, diagonal: Floats, is_free: Mask | None
    ) -> LowRank:
        points = np.column_stack([loss.points.take(rows).dense(), np.ones(len(rows))])
        factors = np.sqrt(loss.bends(shares, rows))[:, :, None] * points
        if is_free is not None:
            factors *= is_free[:, None]
        left = diagonal - np.einsum("crw,crw->cw", factors, factors)
        scales = np.maximum(left, LEAST_LEFT * diagonal) ** -0.5
        factors *= scales[:, None]
        products = np.array([own @ own.T for own in factors])
        return cls(scales, factors, np.linalg.inv(products + np.eye(len(rows))))

    def solve(self, gradient: Floats) -> Floats:
        scaled = gradient * self.scales
        mix = np.matvec(self.inverses, np.matvec(self.factors, scaled))
        step: Floats = (scaled - (mix[:, None] @ self.factors)[:, 0]) * self.scales
        return step
