"""How sure to be of some scores, learned from rows that had no say in their own."""

import numpy as np

from foldwise.ml.compiled.layout import Floats, Integers

_STEPS, _HALVINGS = 50, 40
_LEAST_FACTOR = 1e-3
_LEAST_SPREAD = 1e-6
_FACTOR_PENALTY, _SHIFT_PENALTY = 1e-3, 0.25


def fit_sharpness(
    scores: Floats, base: Floats, labels: Integers, weights: Floats
) -> tuple[float, Floats]:
    """The factor and shifts with which `softmax(factor * scores + base + shifts)` fits best.

    scores: (rows, classes); base: (classes,); weights: (rows,), averaging 1.
    """
    # As if one more row had a label drawn at random, so that parted classes give a finite factor.
    doubt = 1 / (len(labels) + 1)
    targets = (labels[:, None] == np.arange(len(base))) * (1 - doubt) + doubt * np.exp(base)
    unit = max(float(scores.std()), _LEAST_SPREAD)
    scores = (scores - scores.max(axis=1, keepdims=True)) / unit
    penalties = np.r_[_FACTOR_PENALTY, np.full(len(base), _SHIFT_PENALTY)]

    def measure(point: Floats) -> tuple[float, Floats]:
        logits = point[0] * scores + (base + point[1:])
        logits -= logits.max(axis=1, keepdims=True)
        logits -= np.log(np.exp(logits).sum(axis=1, keepdims=True))
        loss = penalties @ point**2 / 2 - weights @ (targets * logits).sum(axis=1)
        return float(loss), np.exp(logits)

    point = np.zeros(len(base) + 1)
    loss, probabilities = measure(point)
    for _ in range(_STEPS):
        slope, curvature = _derivatives(scores, targets, weights, probabilities)
        slope += penalties * point
        step = np.linalg.solve(curvature + np.diag(penalties), slope)
        if slope @ step < 1e-13 * len(labels):
            point -= step
            break
        for _ in range(_HALVINGS):
            if (tried := measure(point - step))[0] <= loss:
                point, (loss, probabilities) = point - step, tried
                break
            step /= 2
        else:
            break
    if point[0] < _LEAST_FACTOR:  # The scores say nothing. They still break ties, the right way up.
        return _LEAST_FACTOR, np.zeros(len(base))
    return float(point[0]) / unit, point[1:]


def _derivatives(
    scores: Floats, targets: Floats, weights: Floats, probabilities: Floats
) -> tuple[Floats, Floats]:
    """Of the log loss, by the factor and then the shifts."""
    weighted = probabilities * weights[:, None]
    errors = weighted - targets * weights[:, None]
    spread = scores - (probabilities * scores).sum(axis=1, keepdims=True)
    across = (weighted * spread).sum(axis=0)
    among = np.diag(weighted.sum(axis=0)) - weighted.T @ probabilities
    curvature = np.block([[(weighted * spread**2).sum(), across], [across[:, None], among]])
    return np.r_[(errors * scores).sum(), errors.sum(axis=0)], curvature
