"""Leave-one-out without refitting: each row is taken out of the totals."""

import numpy as np
from numpy.typing import NDArray

from foldwise.ml.compiled.bayes.left_out import CANCELLED, add_left_out
from foldwise.ml.compiled.bayes.scores import to_probabilities
from foldwise.ml.compiled.layout import MISSING_LEVEL, Floats
from foldwise.ml.learners.bayes import categories, gaussians
from foldwise.ml.learners.priors import Priors, log_priors_of
from foldwise.ml.preparation.features import Sample


def from_totals(train: Sample, priors: Priors, alpha: float) -> tuple[Floats, NDArray[np.bool_]]:
    """Each row's probabilities, and whether it so dominates a total that it needs a refit."""
    present, place = np.unique(train.labels, return_inverse=True)
    others = train.class_counts - (present[:, None] == np.arange(train.n_classes))
    log_prior = log_priors_of(priors, others, train.class_weights)[place]
    joint = log_prior.copy()
    _add_categories(train, alpha, joint)
    is_inexact = _add_gaussians(train, joint)
    to_probabilities(joint, log_prior)
    return joint, is_inexact


def _add_categories(train: Sample, alpha: float, joint: Floats) -> None:
    counts = categories.count(train, np.empty(0, np.int64), np.empty((0, 1)))
    rows, class_size, n_seen = counts.rows, counts.class_size, counts.n_seen
    whole = categories.log_likelihoods(rows, class_size, n_seen, alpha)
    # Only a row's own class changes, unless the row is all that there is of its category.
    own = categories.log_likelihoods(np.maximum(rows - 1, 0), class_size - 1, n_seen, alpha)
    is_shared = rows.sum(axis=1) > 1
    for feature, start in zip(counts.features, counts.starts, strict=False):
        codes = train.features.values[train.rows, feature]
        places = np.flatnonzero(codes >= 0)
        cells = start + codes[places].astype(np.int64)
        places, cells = places[is_shared[cells]], cells[is_shared[cells]]
        terms, labels = whole[cells], train.labels[places]
        terms[np.arange(len(cells)), labels] = own[cells, labels]
        joint[places] += terms


def _add_gaussians(train: Sample, joint: Floats) -> NDArray[np.bool_]:
    is_inexact = np.zeros(len(train.rows), np.bool_)
    measured = gaussians.measure(train, np.flatnonzero(~train.features.is_categorical))
    for feature, centre, half_width, *moments in zip(*measured, strict=True):
        scaled, least_std, is_outlier = _without_each(train, feature, centre, half_width)
        add_left_out(scaled, train.labels, least_std, np.column_stack(moments), joint, is_inexact)
        is_inexact |= is_outlier
    return is_inexact


def _without_each(
    train: Sample, feature: int, centre: float, half_width: float
) -> tuple[Floats, Floats, NDArray[np.bool_]]:
    """Each row's value within [-1, 1], the others' least std, and whether it dwarfs their range.

    The value is NaN where the others do not vary.
    """
    ranked = train.features.ranked
    ranks = ranked.ranks[feature].take(train.rows).astype(np.int64)
    size = np.bincount(ranks)
    size[MISSING_LEVEL] = 0
    levels = np.flatnonzero(size)
    scaled = np.full(len(size), np.nan)
    scaled[levels] = (
        ranked.level_value[ranked.level_start[feature] + levels] - centre
    ) / half_width
    n_distinct, width = len(levels) - (size == 1), np.full(len(size), 2.0)
    for end, others in ((levels[0], levels[1:]), (levels[-1], levels[:-1])):
        if size[end] == 1:
            width[end] = scaled[others[-1]] - scaled[others[0]]
    scaled[n_distinct < 2] = np.nan
    is_outlier = (width < CANCELLED) & (n_distinct > 1)
    least_std = gaussians.least_std(width, np.maximum(n_distinct, 2))
    return scaled[ranks], least_std[ranks], is_outlier[ranks]
