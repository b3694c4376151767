"""The pieces of the intervals and tests, against scipy, scikit-learn and published values."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from sklearn.metrics import average_precision_score, roc_auc_score

from foldwise.ml.decision import Decision
from foldwise.ml.evaluation import scorecard
from foldwise.ml.evaluation.comparison import holm
from foldwise.ml.evaluation.jackknife import area_parts
from foldwise.ml.evaluation.student import critical_value, two_sided_tail
from foldwise.ml.evaluation.wilson import reach, wilson

AREAS = {"roc_auc": roc_auc_score, "average_precision": average_precision_score}


def answers(n_rows, n_classes, n_votes):
    """Shares of so many votes, which tie often if they are few."""
    random = np.random.default_rng(n_votes)
    actual = random.permutation(n_rows) % n_classes
    odds = np.eye(n_classes)[actual] + random.random((n_rows, n_classes)) ** 3
    shares = random.multinomial(n_votes, odds / odds.sum(axis=1, keepdims=True)) / n_votes
    return scorecard.Tested(np.arange(n_rows), actual, shares.argmax(axis=1), shares)


@pytest.mark.parametrize("freedom", [1, 2, 3, 4, 9, 10, 99, 1000])
def test_students_t_equals_scipys(freedom):
    points = [0, 0.3, -1, 2.5, 6]
    tails = [two_sided_tail(t, freedom) for t in points]
    assert_allclose(tails, 2 * stats.t.sf(np.abs(points), freedom), atol=1e-12)
    assert critical_value(freedom) == pytest.approx(stats.t.ppf(0.975, freedom))


@pytest.mark.parametrize(("hits", "size"), [(81, 263), (15, 148), (0, 20), (1, 29), (7, 7)])
def test_wilsons_interval_and_its_form_for_a_mean_equal_scipys(hits, size):
    share, (low, high) = hits / size, stats.binomtest(hits, size).proportion_ci(method="wilson")
    of_mean = [reach(share * (1 - share), size, room) for room in (share, 1 - share)]
    assert_allclose([wilson(share, size), of_mean], [[share - low, high - share]] * 2, atol=1e-12)


def test_holm_steps_down_and_skips_tests_that_could_not_be_made():
    adjusted = holm([0.01, None, 0.04, 0.03, 0.005, 0.9])
    assert adjusted == pytest.approx([0.04, None, 0.09, 0.09, 0.025, 0.9])


@pytest.mark.parametrize("n_votes", [1, 5, 10**9])
@pytest.mark.parametrize(("n_rows", "n_classes"), [(2, 2), (300, 2), (300, 7)])
def test_areas_equal_scikit_learns_with_and_without_ties(n_rows, n_classes, n_votes):
    _, actual, _, shares = answers(n_rows, n_classes, n_votes)
    expected = [
        [area(actual == label, shares[:, label]) for label in range(n_classes)]
        for area in AREAS.values()
    ]
    assert_allclose(scorecard.areas(actual, shares), expected, atol=1e-12)


def test_areas_of_a_class_without_rows_are_undefined():
    roc_auc, average_precision = scorecard.areas(np.zeros(3, np.int64), np.full((3, 2), 0.5))
    assert_allclose([roc_auc, average_precision], [[np.nan, np.nan], [1, np.nan]])


@pytest.mark.parametrize("metric", AREAS)
@pytest.mark.parametrize("n_votes", [4, 10**9])
def test_a_rows_part_in_an_area_is_the_slope_of_the_area_in_its_weight(metric, n_votes):
    tested, step = answers(20, 2, n_votes), 1e-6
    nudged = [
        AREAS[metric](tested.actual, tested.probabilities[:, 1], sample_weight=weights)
        for weights in 1 + step * np.eye(21, 20)
    ]
    slopes = (np.array(nudged[:-1]) - nudged[-1]) / step
    assert_allclose(area_parts(tested, np.arange(20), metric, Decision(1)) / 20, slopes, atol=1e-6)
