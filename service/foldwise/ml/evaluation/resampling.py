"""The splits that a method makes of some rows, or the reason why it cannot."""

import numpy as np

from foldwise.contract.evaluation import (
    Bootstrap,
    Holdout,
    InTimeOrder,
    KFold,
    LeaveOneOut,
    Splitting,
)
from foldwise.errors import InvalidInput, quoted
from foldwise.ml.compiled.layout import Floats, Integers
from foldwise.ml.evaluation import splits
from foldwise.ml.evaluation.splits import Split
from foldwise.ml.preparation.features import Sample


def outer_splits(
    method: Splitting, labels: Integers, groups: Integers | None, times: Floats | None, seed: int
) -> list[Split]:
    """Just what was asked for, or a refusal with the counts."""
    if isinstance(method, InTimeOrder):
        assert times is not None
        made = splits.time_splits(times, method.folds, len(times) // (method.folds + 1), method.gap)
        if len(made) < method.folds:
            raise InvalidInput(
                "too_few_times",
                f"{quoted(method.order_by)} has {len(np.unique(times)):,} distinct values in "
                f"{len(times):,} labelled rows. With a `gap` of {method.gap:,} that fills "
                f"{len(made):,} folds, not {method.folds:,}. Lower `folds` or `gap`.",
            )
        return made
    _refuse_too_few(method, len(labels), groups)
    return _resample(method, labels, groups, seed)


def inner_splits(method: Splitting, train: Sample, seed: int) -> list[Split]:
    """Of places in `train`, by its groups and times. Small samples get fewer folds."""
    n_rows, groups, times = len(train.rows), train.groups, train.times
    n_units = n_rows if groups is None else int(groups.max()) + 1
    made = []
    if times is not None:
        n_folds = method.folds if isinstance(method, KFold | InTimeOrder) else 1
        is_holdout = isinstance(method, Holdout)
        size = splits.holdout_test_size(method, n_rows) if is_holdout else n_rows // (n_folds + 1)  # type: ignore[arg-type]
        made = splits.time_splits(times, n_folds, size, train.layout.gap)
    elif n_units > 1 and not isinstance(method, InTimeOrder):
        if isinstance(method, KFold):
            method = method.model_copy(update={"folds": min(method.folds, n_units)})
        elif isinstance(method, Holdout):
            fraction = min(max(method.train_fraction, 1 / n_rows), 1 - 1 / n_rows)
            method = method.model_copy(update={"train_fraction": fraction})
        made = _resample(method, train.labels, groups, seed)
    if not made:
        unit = "distinct times" if times is not None else "rows" if groups is None else "groups"
        count = n_units if times is None else len(np.unique(times))
        raise InvalidInput(
            "too_few_rows" if unit == "rows" else "too_few_groups",
            f"A fold's {n_rows:,} training rows make {count:,} {unit}, too few to split again. "
            "Tuning, a wrapper, calibration, costs and a tuned threshold all need inner splits: "
            "leave them out, or add data.",
        )
    return made


def _resample(
    method: KFold | Holdout | LeaveOneOut | Bootstrap,
    labels: Integers,
    groups: Integers | None,
    seed: int,
) -> list[Split]:
    if isinstance(method, KFold | Holdout):
        return splits.random_splits(method, labels, groups, seed)
    units = np.arange(len(labels)) if groups is None else groups
    if isinstance(method, Bootstrap):
        return splits.bootstrap_splits(method.repeats, units, seed)
    return splits.splits_by_value(units)


def _refuse_too_few(
    method: KFold | Holdout | LeaveOneOut | Bootstrap, n_rows: int, groups: Integers | None
) -> None:
    n_parts = method.folds if isinstance(method, KFold) else 2
    if groups is not None and groups.max() + 1 < n_parts:
        fix = (
            f"Lower `evaluation.folds` to {groups.max() + 1:,}"
            if groups.max()
            else "Choose another"
        )
        raise InvalidInput(
            "too_few_groups",
            f"{quoted(method.group_by)} has {groups.max() + 1:,} groups in {n_rows:,} labelled "
            f"rows, which cannot fill {n_parts:,} folds. {fix}.",
        )
    if n_rows < n_parts:
        raise InvalidInput(
            "too_few_rows",
            f"{n_rows:,} labelled rows cannot fill {n_parts:,} folds. Lower `evaluation.folds`.",
        )
    if isinstance(method, Holdout):
        n_tested = splits.holdout_test_size(method, n_rows)
        if not 0 < n_tested < n_rows:
            raise InvalidInput(
                "too_few_rows",
                f"Of {n_rows:,} labelled rows, a `train_fraction` of {method.train_fraction} "
                f"leaves none to {'train' if n_tested else 'test'} on. Choose one nearer 0.5.",
            )
