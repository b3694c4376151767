"""Intervals and paired tests as jobs report them."""

import numpy as np
import polars as pl
import pytest
from scipy import stats

from benchmarks import coverage
from benchmarks.populations import COSTS, POPULATIONS, Population
from foldwise.contract.candidates import COMPARISONS
from foldwise.ml.evaluation import scorecard
from foldwise.ml.evaluation.assessment import FoldResult
from foldwise.ml.evaluation.comparison import against_baseline, compare_pairs
from foldwise.ml.evaluation.fold_table import FoldTable
from foldwise.ml.evaluation.intervals import value_range
from tests.ml.engine import metrics, prepared, run

WITHIN_TABLE = {name: method for name, method in coverage.METHODS.items() if name != "test_set"}
FEATURES = ["a0", "a1", "a2"]


def drawn(n_rows, shares, distance, **others):
    return Population(n_rows, shares, distance, **others).draw(n_rows, np.random.default_rng(0))


def scores(table, learner="naive_bayes", **evaluation):
    return metrics(run(table, learner, features=FEATURES, evaluation=evaluation))


def wilson(hits, size):
    return tuple(stats.binomtest(round(hits), size).proportion_ci(method="wilson"))


def given_models(n_rows, *wrong_rows, groups=None):
    """The tables of models that each answer some slice of the same fresh rows wrongly."""
    labels, rows = np.arange(n_rows) % 2, np.arange(n_rows)
    method = {"method": "leave_one_out", "group_by": None if groups is None else "group"}
    columns = {"x": rows / 7, "y": labels, "group": rows if groups is None else groups}
    _, problem = prepared(columns, "majority", features=["x"], evaluation=method)
    tables = {}
    for name, wrong in zip("abc", wrong_rows, strict=False):
        answers = labels.copy()
        answers[wrong] ^= 1
        tested = scorecard.Tested(rows, labels, answers, np.eye(2)[answers] * 0.8 + 0.1)
        card = scorecard.score(tested, problem.decision)
        fold = FoldResult(card, card, problem.target.counts, tested=tested)
        tables[name] = FoldTable(problem, [fold], model_is_given=True)
    return tables


@pytest.mark.parametrize("method", WITHIN_TABLE)
@pytest.mark.parametrize("shares", [(0.6, 0.4), (0.97, 0.03), (0.5, 0.48, 0.02)])
def test_every_metric_has_an_interval_that_holds_it_within_its_range(method, shares):
    table = drawn(90, shares, 3)
    fields = {"features": FEATURES, "evaluation": WITHIN_TABLE[method], **COSTS}
    decision = prepared(table, "naive_bayes", **fields)[1].decision
    outcome = run(table, "naive_bayes", **fields)
    reported = metrics(outcome).test
    assert outcome.summary.ci == reported["expected_cost"].ci
    for name, score in reported.items():
        if score.value is None or (method, name) == ("time", "log_loss"):
            assert score.ci is score.ci_method is None
        else:
            (low, high), (least, most) = score.ci, value_range(name, decision)
            assert least <= low <= score.value <= high <= most, name
            assert low < high
            assert score.ci_method


def test_over_folds_it_is_the_hull_of_nadeau_and_bengios_and_wilsons():
    accuracy = scores(drawn(200, (0.5, 0.5), 2), method="kfold").test["accuracy"]
    half = stats.t.ppf(0.975, 9) * accuracy.std * (1 / 10 + 1 / 9) ** 0.5
    low, high = wilson(accuracy.value * 200, 200)
    expected = min(accuracy.value - half, low), max(accuracy.value + half, high)
    assert accuracy.ci == pytest.approx(expected)


@pytest.mark.parametrize(
    ("evaluation", "size"),
    [
        ({"method": "kfold"}, 100),
        ({"method": "kfold", "repeats": 5}, 100),
        ({"method": "kfold", "group_by": "group"}, 20),
        ({"method": "leave_one_out"}, 50),
        ({"method": "leave_one_out", "group_by": "group"}, 10),
        ({"method": "holdout"}, 21),  # 30 rows, over 1 + 30/70.
    ],
)
def test_a_perfect_score_gets_wilsons_interval_on_its_independent_units(evaluation, size):
    table = drawn(100, (0.5, 0.5), 50) | {"group": np.arange(100) // 5}
    assert scores(table, **evaluation).test["accuracy"].ci == pytest.approx(wilson(size, size))


@pytest.mark.parametrize(
    ("costs", "others"), [({}, set()), (COSTS, {"accuracy", "f1_weighted", "precision", "recall"})]
)
def test_what_hangs_on_one_trees_leaves_gets_no_interval(costs, others):
    fields = {"features": FEATURES, "evaluation": {"method": "holdout"}, **costs}
    reported = metrics(run(drawn(200, (0.5, 0.5), 2), "decision_tree", **fields)).test
    assert {name for name, score in reported.items() if score.ci is None} == {"log_loss", *others}


@pytest.mark.parametrize("method", ["kfold", "holdout", "leave_one_out"])
@pytest.mark.parametrize("metric", ["accuracy", "f1", "roc_auc"])
@pytest.mark.parametrize("shares", [(0.5, 0.5), (0.95, 0.05)])
def test_differences_are_those_of_the_reported_values_and_twins_tie(method, metric, shares):
    learners = [{"name": name} for name in ("naive_bayes", "naive_bayes", "majority")]
    fields = {"features": FEATURES, "metric": metric, "evaluation": {"method": method}}
    outcome = run(drawn(100, shares, 3), kind="compare", learners=learners, **fields)
    values = {one.name: one.test[metric].value for one in outcome.candidates}
    for pair in COMPARISONS.validate_json(outcome.documents["comparison"]):
        a, b = values[pair.a], values[pair.b]
        assert pair.difference == (None if None in (a, b) else pytest.approx(a - b))
        if "majority" not in (pair.a, pair.b):
            assert (pair.p_value, pair.verdict) == (1, "undecided")


def test_the_paired_test_over_folds_is_the_corrected_t_test():
    population = Population(300, (0.5, 0.5), 1.5)
    [(_, made)] = coverage.trials(population, ["kfold"], ["naive_bayes"], 1, seed=0)
    tables = {view: trial.table for (_, view), trial in made.items()}
    gaps = tables["a"].test.by_fold["brier"] - tables["b"].test.by_fold["brier"]
    t = stats.ttest_1samp(gaps, 0).statistic / (1 + 10 / 9) ** 0.5
    assert compare_pairs(tables, "brier")[0].p_value == pytest.approx(2 * stats.t.sf(abs(t), 9))
    assert against_baseline(tables["a"], "brier").verdict == "better"


def test_given_models_get_the_paired_t_test_of_their_rows():
    [pair] = compare_pairs(given_models(100, slice(0, 8), slice(3, 25)), "accuracy")
    expected = stats.ttest_1samp([-1] * 3 + [1] * 17 + [0] * 80, 0)
    assert pair.p_value == pytest.approx(expected.pvalue)
    assert pair.ci == pytest.approx(tuple(expected.confidence_interval()))
    assert pair.verdict == "better"


@pytest.mark.parametrize("metric", ["accuracy", "recall", "mcc", "roc_auc", "log_loss"])
def test_a_clean_sweep_of_a_handful_of_rows_or_groups_decides_nothing(metric):
    def verdict(n_rows, groups=None):
        tables = given_models(n_rows, slice(0), slice(None), groups=groups)
        return compare_pairs(tables, metric)[0].verdict

    assert verdict(5) == verdict(200, np.arange(200) // 50) == "undecided"
    assert verdict(200) == "better"


@pytest.mark.parametrize("metric", ["accuracy", "roc_auc", "average_precision", "log_loss"])
def test_a_single_split_is_tested_against_its_baseline(metric):
    good, chance = given_models(200, slice(10), slice(100)).values()
    assert against_baseline(good, metric).verdict == "better"
    assert against_baseline(chance, metric).verdict != "better"


@pytest.mark.parametrize(("method", "draws"), [("kfold", 20), ("holdout", 60)])
@pytest.mark.parametrize("name", ["rare_class", "groups"])
def test_intervals_cover_and_twins_are_seldom_told_apart(name, method, draws):
    made = coverage.trials(POPULATIONS[name], [method], ["naive_bayes"], draws, seed=0)
    cells = coverage.tally([row for one in made for row in coverage.records(*one)])
    by_method = coverage.summary(cells, "method")
    assert by_method.select(pl.col("coverage") >= 0.9).to_series().all()
    assert by_method["false_alarm"].max() <= 0.07
    assert by_method["width_over_ideal"].max() < 2
