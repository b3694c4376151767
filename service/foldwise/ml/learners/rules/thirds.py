"""Parting rows into those that a rule is grown on and the third that it is pruned on."""

import numpy as np

from foldwise.ml.compiled.rules.thirds import UNDECIDED, draw_third
from foldwise.ml.learners.rules.coverage import Coverage, Rows, as_rows
from foldwise.ml.preparation.holdout import starting_times, time_before_last


class Thirds:
    """Keeps groups whole and time in order, and always leaves rows to grow on."""

    def __init__(self, coverage: Coverage, seed: int) -> None:
        self._coverage, self._random = coverage, np.random.default_rng(seed)
        groups = coverage.sample.groups
        self._groups = np.empty(0, np.int64) if groups is None else groups
        self._n_groups = int(self._groups.max(initial=-1)) + 1
        self._times = starting_times(coverage.sample)
        self.is_random = self._times is None

    def draw(self, rows: Rows, label: int) -> Rows:
        """The rows to prune a rule for this class on."""
        coverage = self._coverage
        if self._times is not None:
            # The class's own rows place the cut, so that one which starts late is still learned.
            own = self._times[coverage.mask(rows & coverage.of_class[label])]
            return rows & as_rows(self._times > time_before_last(own, 3)) if len(own) else 0
        train, bits = coverage.sample, coverage.bits(rows)
        seed, drawn = int(self._random.integers(2**62)), np.zeros_like(bits)
        space = np.zeros(train.n_classes, np.int64), np.full(self._n_groups, UNDECIDED, np.int8)
        draw_third(bits, train.labels, self._groups, seed, *space, drawn)
        return int.from_bytes(drawn.data, "little")
