"""Checking a request at submission, and filling in its defaults."""

from dataclasses import dataclass

from foldwise.contract.evaluation import ByColumn, Holdout, KFold, NoEvaluation, RandomSplits
from foldwise.contract.jobs import JobRequest
from foldwise.contract.learners import LearnerChoice
from foldwise.contract.limits import Limits
from foldwise.contract.results import Finding
from foldwise.errors import InvalidInput
from foldwise.ml.evaluation import choices, findings
from foldwise.ml.evaluation.other_dataset import check_test_set
from foldwise.ml.evaluation.problem import column_splits, load_problem
from foldwise.ml.evaluation.splits import holdout_test_size
from foldwise.ml.learners import choose_learner
from foldwise.ml.learners.base import Params
from foldwise.ml.learners.grid import expand_grid, fill_grid, refuse_idle_params
from foldwise.ml.preparation.inputs import read_inputs
from foldwise.ml.preparation.table import StoredTable
from foldwise.ml.preparation.target import Target


@dataclass(frozen=True)
class Plan:
    """A job that is known to be runnable."""

    request: JobRequest
    n_fits: int
    findings: list[Finding]


def plan_job(
    request: JobRequest, table: StoredTable, test_set: StoredTable | None, limits: Limits
) -> Plan:
    """Refuse what cannot run. Only the columns that could cause a refusal are decoded."""
    choose_learner(request.learner)
    _require_columns(request, table, test_set or table)
    target = choices.choose_target(request, table, limits)
    positive_label, about_positive = choices.choose_positive(request, target)
    features, about_features = choices.choose_features(request, table)
    learner, candidates = _fill_learner(request, target, limits)
    filled = {
        "learner": learner,
        "features": features,
        "id_column": choices.choose_id_column(request, table, test_set or table),
        "positive_label": positive_label,
        "metric": request.metric or choices.choose_metric(target, candidates),
    }
    request = request.model_copy(update=filled)
    found = [*_about_unlabelled(target, table, "dataset"), *about_positive, *about_features]

    retyped = [name for name in features if name in request.types]
    read_inputs(table, table.read(retyped), retyped, request.types, target.rows)
    if test_set:
        tested = check_test_set(request, table, test_set, target)
        found += _about_unlabelled(tested, test_set, "test set")
        n_folds, n_tested, n_repeats = 1, len(tested.rows), 1
    else:
        n_folds, n_tested, n_repeats = _count_folds(request, table, target)
    has_final_fit = request.kind == "train" and test_set is None
    n_fits = len(candidates) * n_folds * n_repeats + has_final_fit
    _check_size(n_fits, n_tested * n_repeats * len(target.classes), limits)

    method = request.evaluation
    if isinstance(method, RandomSplits) and method.duplicates == "together":
        load_problem(request, table, None)
    return Plan(request, n_fits, found)


def _fill_learner(
    request: JobRequest, target: Target, limits: Limits
) -> tuple[LearnerChoice, list[Params]]:
    """The choice with its defaults, and the params of each model that it stands for."""
    _check_kind(request)
    learner, params = choose_learner(request.learner)
    filled = LearnerChoice(
        name=learner.name,
        params=learner.bind(params, target).model_dump(mode="json"),
        grid=fill_grid(learner, request.learner, limits) if request.kind == "sweep" else None,
    )
    candidates = expand_grid(learner, filled, target)
    refuse_idle_params(learner, candidates)
    return filled, candidates


def _check_kind(request: JobRequest) -> None:
    is_sweep = request.kind == "sweep"
    if is_sweep and request.learner.grid is None:
        raise InvalidInput(
            "grid_required",
            'A sweep needs `learner.grid`: lists of values, as in {"max_depth": [2, 4, 8]}, or '
            '"default".',
        )
    if not is_sweep and request.learner.grid is not None:
        raise InvalidInput(
            "grid_needs_sweep",
            'Only a job of `kind` "sweep" takes `learner.grid`. Sweep first, then train with the '
            "`params` that you choose.",
        )
    if is_sweep and isinstance(request.evaluation, NoEvaluation):
        raise InvalidInput(
            "evaluation_required", "A sweep only scores, so `evaluation.method` cannot be `none`."
        )


def _require_columns(request: JobRequest, table: StoredTable, tested: StoredTable) -> None:
    table.require("target", [request.target])
    table.require("features", request.features or ())
    table.require("exclude", request.exclude)
    table.require("types", request.types)
    tested.require("id_column", [request.id_column])
    tested.require("keep_columns", request.keep_columns)
    if isinstance(request.evaluation, ByColumn):
        table.require("evaluation.fold_by", [request.evaluation.fold_by])
        if request.evaluation.fold_by == request.target:
            raise InvalidInput(
                "reserved_column",
                "`fold_by` names the target, so no fold would train on the class that it tests. "
                "Choose another column.",
            )


def _count_folds(request: JobRequest, table: StoredTable, target: Target) -> tuple[int, int, int]:
    """The folds and tested rows of one repeat, and the repeats."""
    method, n_rows = request.evaluation, len(target.rows)
    if isinstance(method, KFold):
        if method.folds > n_rows:
            raise InvalidInput(
                "too_few_rows",
                f"{n_rows:,} labelled rows cannot fill {method.folds:,} folds. Lower "
                "`evaluation.folds`.",
            )
        return method.folds, n_rows, method.repeats
    if isinstance(method, Holdout):
        if not 0 < (n_tested := holdout_test_size(method, n_rows)) < n_rows:
            raise InvalidInput(
                "too_few_rows",
                f"Of {n_rows:,} labelled rows, a `train_fraction` of {method.train_fraction} "
                f"leaves none to {'train' if n_tested else 'test'} on. Choose one nearer 0.5.",
            )
        return 1, n_tested, method.repeats
    if isinstance(method, ByColumn):
        cells = table.read([method.fold_by])[method.fold_by]
        return len(column_splits(table, method.fold_by, cells, target)), n_rows, 1
    return 0, 0, 0


def _check_size(n_fits: int, n_probabilities: int, limits: Limits) -> None:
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


def _about_unlabelled(target: Target, table: StoredTable, dataset: str) -> list[Finding]:
    n_missing = table.n_rows - len(target.rows)
    if not n_missing:
        return []
    return [findings.missing_target(target.coder.name, n_missing, table.n_rows, dataset)]
