"""Made-up populations, from which any number of fresh rows can be drawn."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

VIEWS = {view: [f"{view}{place}" for place in range(3)] for view in "ab"}
"""Two sets of features that tell the class equally well, so a learner is as good on either."""


@dataclass(frozen=True)
class Population:
    n_rows: int
    shares: tuple[float, ...]
    distance: float  # Between any two classes' means, in standard deviations.
    group_size: int = 1  # On average. Sizes are geometric, so groups are lopsided.
    likeness: float = 0  # The share of a feature's variance that a group's rows have in common.
    tails: float | None = None  # Student's degrees of freedom, if the noise is not normal.
    request: dict[str, Any] = field(default_factory=dict)

    def draw(self, n_rows: int, random: np.random.Generator) -> dict[str, np.ndarray]:
        """Columns. The labels are redrawn until each class has a row."""
        group = np.arange(n_rows).repeat(random.geometric(1 / self.group_size, n_rows))[:n_rows]
        while len(set(labels := self._labels(group, random))) < len(self.shares):
            pass
        means = np.eye(len(self.shares), 3)
        if len(self.shares) > 3:  # Neighbours on a circle.
            angles = np.arange(len(self.shares)) * 2 * np.pi / len(self.shares)
            means = np.c_[np.cos(angles), np.sin(angles), 0 * angles]
        means *= self.distance / np.linalg.norm(means[0] - means[1])
        columns = {"y": labels, "group": group, "time": np.arange(n_rows)}
        for names in VIEWS.values():
            shape = 2, n_rows, 3
            own, common = random.standard_t(self.tails or 1e9, shape)
            noise = own * (1 - self.likeness) ** 0.5 + common[group] * self.likeness**0.5
            columns |= dict(zip(names, (means[labels] + noise).T, strict=True))
        return columns | {"site": random.integers(5, size=n_rows)}

    def _labels(self, group: np.ndarray, random: np.random.Generator) -> np.ndarray:
        own, common = random.choice(len(self.shares), (2, len(group)), p=self.shares)
        return np.where(random.random(len(group)) < self.likeness, common[group], own)


COSTS = {"class_costs": {"1": 10}, "calibration": "none"}
POPULATIONS = {
    "small": Population(60, (0.5, 0.5), 1.5),
    "noise": Population(70, (0.6, 0.4), 0),
    "near_perfect": Population(200, (0.5, 0.5), 4.8),
    "three_classes": Population(80, (0.5, 0.35, 0.15), 2.2),
    "rare_class": Population(150, (0.95, 0.05), 2.2),
    "costs": Population(300, (0.85, 0.15), 1.8, request=COSTS),
    "groups": Population(400, (0.6, 0.4), 2, group_size=12, likeness=0.6),
    "copies": Population(150, (0.7, 0.3), 2.5, group_size=3, likeness=1),
    "large": Population(2000, (0.7, 0.3), 1.5),
    "eight_classes": Population(500, (0.3, 0.2, 0.15, 0.1, 0.1, 0.07, 0.05, 0.03), 2.5),
    "heavy_tails": Population(300, (0.8, 0.2), 3, tails=3),
    "few_groups": Population(600, (0.4, 0.3, 0.3), 3, group_size=40, likeness=0.3),
}
