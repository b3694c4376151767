"""An estimate of the inverse Hessian, which saves L-BFGS most of its steps."""

import numpy as np

from foldwise.ml.compiled.layout import Floats, Integers
from foldwise.ml.learners.logistic.loss import LogLoss, Mask, Shares
from foldwise.ml.learners.logistic.low_rank import LowRank

ROWS_PER_WEIGHT = 6
"""The Hessian is estimated from a sample of the rows that count most in it."""
WORTH = 300
"""How many times the multiplications of a gradient it may cost. It does them much faster."""
ALWAYS_WORTH = 6_000_000
LARGEST = 2**22
"""The most entries that are held."""
FLOOR = 0.7
"""The share of the exact diagonal that is kept where the sample misses a rare category."""
DAMPING = 0.1
"""Where the loss is steep but hardly bends, this holds a weight's step to about its inverse."""
LEADING_ROWS, LEADING_SHARE = 256, 0.3
"""Of a wide table, so many rows are taken whole if they hold this much of the curvature,"""
PATIENCE = 32
"""once the diagonal has had so many steps. A quick fit would not earn back their cost."""


class Preconditioner:
    """Inverts the most that is worth it of the Hessian.

    That is all of it, each class's block, the diagonal and a few rows' part, or the diagonal.
    """

    def __init__(
        self,
        loss: LogLoss,
        shares: Shares,
        slope: Floats,
        stiffness: float,
        is_free: Mask | None,
        n_steps: int,
    ) -> None:
        """`stiffness` is what the penalty adds to the curvature of each weight."""
        diagonal = loss.diagonal(shares)
        # Some directions are flat, such as all of a column's categories against the intercept.
        ridge = 1e-6 * diagonal + 1e-9 + DAMPING * np.abs(slope)
        ridge[:, :-1] += stiffness
        self._diagonal = diagonal + ridge
        self._is_centred = len(slope) > 1 and is_free is None
        self._inverses = self._low_rank = None
        if size := _block_size(loss):
            blocks = _sampled_blocks(loss, shares, self._diagonal, size)
            along = np.arange(size)
            own = np.maximum(blocks[:, along, along], FLOOR * diagonal.reshape(-1, size))
            if is_free is not None:
                blocks *= is_free.reshape(-1, size, 1) & is_free.reshape(-1, 1, size)
            blocks[:, along, along] = own + ridge.reshape(-1, size)
            self._inverses = np.linalg.inv(blocks)
        elif n_steps >= PATIENCE and len(rows := _leading_rows(loss, shares, self._diagonal)):
            self._low_rank = LowRank.of(loss, shares, rows, self._diagonal, is_free)

    @property
    def has_blocks(self) -> bool:
        return self._inverses is not None

    def __call__(self, gradient: Floats) -> Floats:
        """The step that would undo `gradient`."""
        if self._low_rank is not None:
            step = self._low_rank.solve(gradient)
        elif self._inverses is None:
            step = gradient / self._diagonal
        else:
            step = self._inverses @ gradient.reshape(len(self._inverses), -1, 1)
            step = step.reshape(gradient.shape)
        # Moving every class alike changes no probability, and only adds to an L2 penalty.
        return step - step.mean(axis=0) if self._is_centred else step


def _block_size(loss: LogLoss) -> int:
    """0 for the diagonal."""
    n_scored, width = loss.shape
    budget = max(WORTH * n_scored * _cost_per_class(loss), ALWAYS_WORTH)
    for size in n_scored * width, width:
        n_entries = n_scored * width * size
        if n_entries <= LARGEST and n_entries * size * ROWS_PER_WEIGHT <= budget:
            return int(size)
    return 0


def _cost_per_class(loss: LogLoss) -> int:
    """Of a gradient, in multiplications."""
    return int(loss.n_rows * (loss.points.numbers.shape[1] + 4 * loss.points.hot.shape[1] + 30))


def _leading_rows(loss: LogLoss, shares: Shares, diagonal: Floats) -> Integers:
    """Those that count most, or none if they are too dear or count too little."""
    n_scored, width = loss.shape
    size = min(LEADING_ROWS, loss.n_rows) * width
    if n_scored * size > LARGEST or size > _cost_per_class(loss):
        return np.arange(0)
    leverages = loss.leverages(shares, diagonal)
    rows = np.argsort(-leverages, kind="stable")[:LEADING_ROWS]
    return rows if leverages[rows].sum() > LEADING_SHARE * leverages.sum() else rows[:0]


def _sampled_blocks(loss: LogLoss, shares: Shares, diagonal: Floats, size: int) -> Floats:
    """(blocks, size, size), along the Hessian's diagonal."""
    n_scored, width = loss.shape
    n_wanted = max(ROWS_PER_WEIGHT * size, 1000)
    rows, stands_for = _draw(loss.leverages(shares, diagonal), n_wanted)
    points = np.column_stack([loss.points.take(rows).dense(), np.ones(len(rows))])
    points *= np.sqrt(stands_for * loss.row_weights[rows])[:, None]
    drawn = shares[:, rows].astype(np.float64)
    by_class = np.empty((n_scored, width, width))
    for block, bends in zip(by_class, drawn * (1 - drawn), strict=True):
        scaled = points * np.sqrt(bends)[:, None]
        block[:] = scaled.T @ scaled
    if size == width:
        return by_class
    paired = (drawn.T[:, :, None] * points[:, None, :]).reshape(len(rows), size)
    whole: Floats = -(paired.T @ paired).reshape(n_scored, width, n_scored, width)
    whole[np.arange(n_scored), :, np.arange(n_scored)] = by_class
    return whole.reshape(1, size, size)


def _draw(leverages: Floats, n_wanted: int) -> tuple[Integers, Floats]:
    """Rows drawn evenly along their summed leverages, and the number that each stands for."""
    if len(leverages) <= n_wanted:
        return np.arange(len(leverages)), np.ones(len(leverages))
    chances = np.minimum(leverages * (n_wanted / max(leverages.sum(), 1e-100)), 1)
    rows = np.flatnonzero(np.diff(np.floor(np.cumsum(chances)), prepend=0))
    return rows, 1 / chances[rows]
