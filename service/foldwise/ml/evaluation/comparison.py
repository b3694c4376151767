"""Whether one procedure's lead over another, on the same rows, is more than luck."""

import itertools
import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from foldwise.contract.candidates import Comparison
from foldwise.contract.results import MetricName
from foldwise.ml.compiled.layout import Floats
from foldwise.ml.evaluation.evidence import Evidence
from foldwise.ml.evaluation.fold_cards import FoldCards
from foldwise.ml.evaluation.fold_table import FoldTable
from foldwise.ml.evaluation.intervals import spreads, value_range
from foldwise.ml.evaluation.jackknife import area_parts, jackknife
from foldwise.ml.evaluation.metrics import AREAS, LOWER_IS_BETTER, ROW_WISE, merit
from foldwise.ml.evaluation.scorecard import Tested, score_blocks
from foldwise.ml.evaluation.student import critical_value, two_sided_tail

LEVEL = 0.05


class _Side(NamedTuple):
    value: float | None
    parts: Floats  # For each fold, or each block of a single split.
    stretch: int = 1


class _Test(NamedTuple):
    difference: float | None = None
    ci: tuple[float, float] | None = None
    p_value: float | None = None


def compare_pairs(tables: Mapping[str, FoldTable], metric: MetricName) -> list[Comparison]:
    """Every pair, in the order given, by the corrected paired t-test with Holm's adjustment."""
    sides = {name: _own_side(table, metric) for name, table in tables.items()}
    pairs = list(itertools.combinations(tables, 2))
    tests = [_test(sides[a], sides[b], tables[a], metric) for a, b in pairs]
    adjusted = holm([test.p_value for test in tests])
    return [
        _comparison(a, b, metric, test._replace(p_value=p_value))
        for (a, b), test, p_value in zip(pairs, tests, adjusted, strict=True)
    ]


def against_baseline(table: FoldTable, metric: MetricName) -> Comparison:
    """The same test of `model`, the table's procedure, against its `baseline`."""
    if tested := table.folds[0].tested:
        shares, n_rows = table.training_shares(), len(tested.rows)
        tested = tested._replace(
            predicted=table.problem.decision.decide(shares).repeat(n_rows),
            probabilities=shares.repeat(n_rows, axis=0),
        )
    cards = table.baseline
    baseline = _Side(cards.value(metric), _parts(cards, tested, table.evidence, metric))
    test = _test(_own_side(table, metric), baseline, table, metric)
    return _comparison("model", "baseline", metric, test)


def holm(p_values: list[float | None]) -> list[float | None]:
    """Adjusted for the number of tests that could be made."""
    made = sorted((p, place) for place, p in enumerate(p_values) if p is not None)
    adjusted, largest = list(p_values), 0.0
    for rank, (p_value, place) in enumerate(made):
        adjusted[place] = largest = max(largest, min(p_value * (len(made) - rank), 1))
    return adjusted


def _own_side(table: FoldTable, metric: MetricName) -> _Side:
    if not table.shows_luck_of(metric):
        parts = np.array([np.nan])
    elif table.by_block and metric not in AREAS:
        parts = table.by_block[metric]
    else:
        parts = _parts(table.test, table.folds[0].tested, table.evidence, metric)
    return _Side(table.test_value(metric), parts, table.stretch(metric))


def _parts(
    cards: FoldCards, tested: Tested | None, evidence: Evidence, metric: MetricName
) -> Floats:
    if tested is None or evidence.blocks is None:
        return cards.parts(metric)
    if metric in AREAS:
        return area_parts(tested, evidence.blocks, metric, cards.decision)
    return jackknife(score_blocks(tested, evidence.blocks, cards.decision), cards.decision)[metric]


def _test(a: _Side, b: _Side, table: FoldTable, metric: MetricName) -> _Test:
    if a.value is None or b.value is None:
        return _Test()
    difference, evidence = a.value - b.value, table.evidence
    is_tie = merit(metric, difference) == 0
    (among,), (n_parts,) = spreads((a.parts - b.parts)[None])
    n_units = _denominator(table, metric, evidence.units, evidence.n_units)
    if (freedom := min(n_parts, round(n_units)) - 1) < 1:
        return _Test(difference, None, 1.0 if is_tie else None)
    # Parts can agree by chance. But were each unit's lead as likely to be a loss, the variance
    # would be at least this. And a share moves by whole rows, which gives McNemar's variance.
    # A row that moves passes about half of the others, so an area's steps are half as large.
    least = difference**2 / n_units
    if metric not in LOWER_IS_BETTER:
        n_rows = _denominator(table, metric, evidence.rows, evidence.rows.sum())
        least = max(least, abs(difference) / n_rows / (2 if metric in AREAS else 1))
    error = math.sqrt(max(evidence.variance(among, n_parts), least * evidence.discount))
    error *= max(a.stretch, b.stretch)
    half = critical_value(freedom) * error
    lowest, highest = value_range(metric, table.problem.decision)
    ci = max(difference - half, lowest - highest), min(difference + half, highest - lowest)
    return _Test(difference, ci, 1.0 if is_tie else two_sided_tail(difference / error, freedom))


def _denominator(table: FoldTable, metric: MetricName, by_class: Floats, n_all: float) -> float:
    """About how many rows or units, of these counts, a metric rests on."""
    if metric in (*ROW_WISE, "f1_weighted", "cost_weighted_accuracy"):
        return float(n_all)
    positive = table.problem.decision.positive
    if positive is not None and metric in ("precision", "recall", "f1", "average_precision"):
        return float(by_class[positive])
    present = by_class[by_class > 0]
    # The rarest classes rule a mean over classes. One much rarer than another counts twice.
    return float(min(len(present) ** 2 / np.sum(1 / present) / 2, n_all))


def _comparison(a: str, b: str, metric: MetricName, test: _Test) -> Comparison:
    is_decided = test.p_value is not None and test.p_value < LEVEL
    leads = merit(metric, test.difference) > 0
    verdict = ("better" if leads else "worse") if is_decided else "undecided"
    return Comparison(a=a, b=b, metric=metric, verdict=verdict, **test._asdict())
