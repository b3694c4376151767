"""A 95% interval for each test metric: the smallest that holds both Student's and Wilson's."""

import math
from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from foldwise.contract.results import MetricName
from foldwise.ml.compiled.evaluation.scoring import LARGEST_LOSS
from foldwise.ml.compiled.layout import Floats
from foldwise.ml.decision import Decision
from foldwise.ml.evaluation.evidence import Evidence
from foldwise.ml.evaluation.fold_cards import FoldCards
from foldwise.ml.evaluation.metrics import AREAS, LOWER_IS_BETTER
from foldwise.ml.evaluation.student import critical_value
from foldwise.ml.evaluation.wilson import Margins, rate_margins, reach

if TYPE_CHECKING:
    from foldwise.ml.evaluation.fold_table import FoldTable


class Interval(NamedTuple):
    ends: tuple[float, float]
    method: str


def intervals(table: FoldTable, values: Mapping[MetricName, float]) -> dict[MetricName, Interval]:
    """Around each of the reported `values` that can have one."""
    values = {name: value for name, value in values.items() if table.shows_luck_of(name)}
    test, evidence, decision = table.test, table.evidence, table.test.decision
    if by_block := table.by_block:
        parts, method = [by_block[name] for name in values], "jackknife"
    else:
        parts, method = [test.parts(name) for name in values], "nadeau_bengio"
    margins, found = _rate_margins(test, evidence), {}
    for name, among, n_parts in zip(values, *spreads(np.array(parts)), strict=True):
        value, (least, most) = values[name], value_range(name, decision)
        centre = value if name in AREAS else float(test.pooled[name][0])
        if name in LOWER_IS_BETTER:
            room_above = table.miss_loss if name == "log_loss" else most - centre
            below, above = _loss_margins(test, evidence, name, among, centre - least, room_above)
        else:
            below, above = margins[name]
        if name == "average_precision":
            below += _precision_bias(test, max(value - below, 0))
        has_spread = n_parts > 1 and not _is_binomial(name, evidence, decision)
        half, stretch = 0.0, table.stretch(name)
        if has_spread:
            half = critical_value(n_parts - 1) * math.sqrt(evidence.variance(among, n_parts))
        low = min(value - stretch * half, centre - stretch * below)
        high = max(value + stretch * half, centre + stretch * above)
        ends = min(max(low, least), value), max(min(high, most), value)
        found[name] = Interval(ends, f"{method}_wilson" if has_spread else "wilson")
    return found


def spreads(parts: Floats) -> tuple[list[float], list[int]]:
    """For each row, the sample variance of its defined values, or 0, and their number."""
    is_defined = ~np.isnan(parts)
    counts, filled = is_defined.sum(axis=1), np.where(is_defined, parts, 0)
    means = filled.sum(axis=1) / np.maximum(counts, 1)
    squares = ((filled - means[:, None]) ** 2 * is_defined).sum(axis=1)
    return (squares / np.maximum(counts - 1, 1)).tolist(), counts.tolist()


def value_range(metric: MetricName, decision: Decision) -> tuple[float, float]:
    if metric == "expected_cost" and (costs := decision.cost_matrix) is not None:
        return float(costs.min()), float(costs.max())
    if metric == "log_loss":
        return 0.0, LARGEST_LOSS
    if metric == "brier" and decision.positive is None:
        return 0.0, 2.0
    return -1.0 if metric in ("mcc", "kappa") else 0.0, 1.0


def _is_binomial(metric: MetricName, evidence: Evidence, decision: Decision) -> bool:
    """Whether it is a share of one split's independent rows, which leaves no spread to learn."""
    is_share = metric in ("precision", "recall") and decision.positive is not None
    is_by_row = evidence.blocks is not None and evidence.n_units == len(evidence.blocks)
    return is_by_row and (is_share or metric == "accuracy")


def _rate_margins(test: FoldCards, evidence: Evidence) -> dict[MetricName, Margins]:
    whole = test.is_whole.astype(np.float64)
    weights = whole / max(whole.sum(), 1)
    total = test.total._replace(
        roc_auc=weights @ np.fmax(test.cards.roc_auc, 0),  # Which makes NaN 0.
        average_precision=weights @ np.fmax(test.cards.average_precision, 0),
    )
    return rate_margins(total, whole @ test.cards.actual, evidence, test.decision)


def _precision_bias(test: FoldCards, true_value: float) -> float:
    """About how much too high average precision is in a fold with few rows of a class.

    Each row counts itself as a hit, which matters most when it is the only one.
    """
    sizes, positive = (test.is_whole @ test.cards.actual).tolist(), test.decision.positive
    shares = [1 / size for size in (sizes if positive is None else [sizes[positive]]) if size]
    return true_value * (1 - true_value) * int(test.is_whole.sum()) * sum(shares) / len(shares)


def _loss_margins(
    test: FoldCards, evidence: Evidence, metric: MetricName, among: float, *rooms: float
) -> Margins:
    """`among` is the variance among the folds or blocks, and `rooms` lie below and above."""
    total, size = test.total, evidence.n_units / evidence.discount
    if evidence.blocks is not None:
        variance = among * evidence.n_units / (int(evidence.blocks.max()) + 1)
    else:
        # Stratified folds all have the same class shares, which hides the variance between classes.
        sums = {"log_loss": total.log_loss, "brier": total.squared_error}.get(metric, total.cost)
        n_rows, loss = float(total.actual.sum()), float(sums.sum())
        between = float(sums @ (sums / np.maximum(total.actual, 1))) / n_rows - (loss / n_rows) ** 2
        between /= 4 if metric == "brier" and test.decision.positive is not None else 1
        share_in_fold = n_rows / len(test.is_whole) / float(evidence.rows.sum())
        variance = size * (among * share_in_fold + max(between, 0) / float(evidence.rows.sum()))
    return reach(variance, size, rooms[0]), reach(variance, size, rooms[1])
