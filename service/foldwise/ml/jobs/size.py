"""Trying an experiment's splits at submission, and holding its size to the limits."""

from collections.abc import Sequence

import numpy as np

from foldwise.contract.evaluation import Bootstrap, LeaveOneOut
from foldwise.contract.limits import Limits
from foldwise.contract.procedure import Embedded, Wrapper
from foldwise.contract.requests import Experiment, SweepJob
from foldwise.errors import InvalidInput
from foldwise.ml.evaluation.layout import read_layout, split_rows
from foldwise.ml.evaluation.problem import load_problem
from foldwise.ml.evaluation.resampling import inner_splits
from foldwise.ml.evaluation.splits import Split
from foldwise.ml.jobs.steps import splits_again
from foldwise.ml.preparation.features import Features, RowLayout, Sample
from foldwise.ml.preparation.table import StoredTable
from foldwise.ml.preparation.target import Target


def check_size(
    request: Experiment,
    table: StoredTable,
    target: Target,
    n_in_test_set: int | None,
    n_candidates: Sequence[int],
    limits: Limits,
) -> tuple[int, list[int]]:
    """Gives the number of folds, and of each learner's fits, if every split can be made.

    One repeat stands for all.
    """
    method, is_sweep = request.evaluation, isinstance(request, SweepJob)
    repeats, once = getattr(method, "repeats", 1), request
    if repeats > 1:
        once = request.model_copy(update={"evaluation": method.model_copy(update={"repeats": 1})})
    if getattr(method, "duplicates", None) == "together":
        problem = load_problem(once, table, None)
        layout, splits = problem.layout, problem.splits
    else:
        layout = read_layout(once, table, target)
        splits = split_rows(once, table, target, layout)
    n_folds = len(splits) * repeats + (n_in_test_set is not None)
    n_tested = n_in_test_set or sum(len(split.test) for split in splits) * repeats

    n_inner = n_inner_tested = 0
    if splits_again(request, max(n_candidates) > 1 and not is_sweep):
        n_inner, n_inner_tested = _try_inner_splits(request, target, layout, splits)
    adjusts = request.calibration != "none" or request.threshold == "tune"
    n_outer = n_folds + (not is_sweep and n_in_test_set is None)
    times = 2 if isinstance(request.selection, Embedded) else 1
    if isinstance(request.selection, Wrapper):
        times += n_inner * min(request.selection.patience + 1, len(request.features or ()))
    times *= len(request.train_fractions or [1]) if isinstance(request, SweepJob) else 1
    n_fits = []
    for count in n_candidates:
        inner_fits = count * n_inner if adjusts or (count > 1 and not is_sweep) else 0
        n_fits.append(times * n_outer * (inner_fits + (count if is_sweep else 1)))

    # Answers are held until all are in: the test ones, and the inner ones that are learned from.
    is_gathered = is_sweep and isinstance(method, LeaveOneOut)
    n_held = n_tested * (max(n_candidates) if is_gathered else len(n_candidates))
    if adjusts or (request.tuning and isinstance(request.tuning.evaluation, LeaveOneOut)):
        n_held = max(n_held, n_inner_tested * max(n_candidates))
    n_each = 1 if isinstance(method, Bootstrap) and not adjusts else len(target.classes)
    _hold_to_limits(sum(n_fits), n_held * n_each, limits)
    return n_folds, n_fits


def _try_inner_splits(
    request: Experiment, target: Target, layout: RowLayout, splits: Sequence[Split]
) -> tuple[int, int]:
    """The inner folds and tested rows of all rows. The fold with the least is tried too."""
    assert request.tuning is not None
    method = request.tuning.evaluation
    repeats = getattr(method, "repeats", 1)
    method = method.model_copy(update={"repeats": 1}) if repeats > 1 else method
    rows, no_features = np.arange(len(target.rows)), Features(np.empty((0, 0)), [])
    whole = Sample(no_features, rows, target.labels, len(target.classes), layout=layout)
    if splits:
        inner_splits(method, whole.subset(_with_least(splits, layout).train), request.seed)
    made = inner_splits(method, whole, request.seed)
    return len(made) * repeats, sum(len(split.test) for split in made) * repeats


def _with_least(splits: Sequence[Split], layout: RowLayout) -> Split:
    groups = layout.groups
    if layout.times is not None:
        return splits[0]
    return max(splits, key=lambda one: len(one.test if groups is None else set(groups[one.test])))


def _hold_to_limits(n_fits: int, n_probabilities: int, limits: Limits) -> None:
    if n_fits > limits.max_fits:
        raise InvalidInput(
            "too_many_fits",
            f"The job would fit {n_fits:,} models, past {limits.describe('max_fits')}. Use fewer "
            "folds, repeats or candidates.",
        )
    if n_probabilities > limits.max_probabilities:
        raise InvalidInput(
            "too_many_probabilities",
            f"The job would make {n_probabilities:,} probabilities, past "
            f"{limits.describe('max_probabilities')}. Use fewer repeats, or a holdout.",
        )
