"""Checking an experiment at submission, and filling in its defaults."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from foldwise.contract.learners import LearnerChoice
from foldwise.contract.limits import Limits
from foldwise.contract.procedure import Filter
from foldwise.contract.requests import Experiment, SweepJob
from foldwise.contract.results import Finding
from foldwise.errors import InvalidInput, quoted
from foldwise.ml.evaluation.layout import splitting_columns
from foldwise.ml.evaluation.other_dataset import check_test_set
from foldwise.ml.findings import table as findings
from foldwise.ml.jobs import choices, size, steps
from foldwise.ml.jobs.plan import Sources
from foldwise.ml.jobs.projecting import fill_projection
from foldwise.ml.learners import LEARNERS, choose_learner
from foldwise.ml.learners.base import Params, Shape
from foldwise.ml.learners.grid import count_candidates, expand_grid, fill_grid, refuse_idle_params
from foldwise.ml.preparation.table import StoredTable
from foldwise.ml.preparation.target import Target
from foldwise.ml.seeds import CANDIDATES, derive_seed


@dataclass(frozen=True)
class Planned[Job: Experiment]:
    """The request is filled in but for its learners."""

    request: Job
    learners: list[LearnerChoice]
    n_candidates: list[int]  # Of each learner.
    n_folds: int
    findings: list[Finding]


def plan_experiment[Job: Experiment](
    request: Job,
    sources: Sources,
    limits: Limits,
    learners: Callable[[Shape], Sequence[LearnerChoice]],
) -> Planned[Job]:
    """`learners` gives those to be tried on a table of some shape."""
    table, test_set = sources.table, sources.test_set
    reserved = _require_columns(request, table, test_set or table)
    target = choices.choose_target(request, table, limits)
    positive_label, about_positive = choices.choose_positive(request, target)
    features, about_features = choices.choose_features(request, table, reserved)
    id_column = choices.choose_id_column(request, table, test_set or table)
    filled = {"features": features, "id_column": id_column, "positive_label": positive_label}
    request = request.model_copy(update=filled)
    found = [*_about_unlabelled(target, table, "dataset"), *about_positive, *about_features]

    choices.check_types(request, table, features, target.rows)
    n_tested = None
    if test_set:
        tested = check_test_set(request, table, test_set, target)
        found += _about_unlabelled(tested, test_set, "test set")
        n_tested = len(tested.rows)

    shape = choices.shape_of(request, table, target.counts)
    if request.projection is not None:
        projection, shape = fill_projection(request.projection, request, table, shape, limits)
        request = request.model_copy(update={"projection": projection})
    elif isinstance(request.selection, Filter):
        shape = steps.once_filtered(shape, request.selection)
    chosen = [_fill_learner(request, one, target, limits) for one in learners(shape)]
    n_candidates = [len(grid) for _, grid in chosen]
    tunes = max(n_candidates) > 1 and not isinstance(request, SweepJob)
    candidates = [params for _, grid in chosen for params in grid]
    request = request.model_copy(update=steps.fill_steps(request, target, candidates, tunes))
    n_folds, n_fits = size.check_size(request, table, target, n_tested, n_candidates, limits)
    for (choice, grid), count in zip(chosen, n_fits, strict=True):
        for params in grid:
            LEARNERS[choice.name].check(params, replace(shape, n_fits=count))
    return Planned(request, [choice for choice, _ in chosen], n_candidates, n_folds, found)


def _fill_learner(
    request: Experiment, choice: LearnerChoice, target: Target, limits: Limits
) -> tuple[LearnerChoice, list[Params]]:
    """The choice with its defaults, and the params of each model that it stands for."""
    learner, params = choose_learner(choice)
    filled = LearnerChoice(
        name=learner.name,
        params=learner.bind(params, target).model_dump(mode="json"),
        grid=fill_grid(learner, choice),
    )
    most = request.tuning.max_candidates if request.tuning else None
    if (n_candidates := count_candidates(filled, most)) > limits.max_candidates:
        raise InvalidInput(
            "too_many_candidates",
            f"The grid has {min(n_candidates, 10**18):,} candidates, past "
            f"{limits.describe('max_candidates')}. Give it fewer values, or have "
            "`tuning.max_candidates` of them drawn.",
        )
    grid = expand_grid(learner, filled, target, most, derive_seed(request.seed, CANDIDATES))
    refuse_idle_params(learner, grid)
    steps.check_selection(request, learner)
    return filled, grid


def _require_columns(
    request: Experiment, table: StoredTable, tested: StoredTable
) -> dict[str, str]:
    """Gives the columns that cannot be features, with what each is for."""
    table.require("target", [request.target])
    choices.require_columns(request, table, tested)
    reserved = {request.target: "the target"}
    for field, name in splitting_columns(request).items():
        table.require(f"evaluation.{field}", [name])
        if name == request.target:
            raise InvalidInput(
                "reserved_column",
                f"`{field}` names the target {quoted(name)}, so no fold would train on the class "
                "that it tests. Choose another column.",
            )
        reserved[name] = f"the `{field}` column"
    return reserved


def _about_unlabelled(target: Target, table: StoredTable, dataset: str) -> list[Finding]:
    n_missing = table.n_rows - len(target.rows)
    if not n_missing:
        return []
    return [findings.missing_target(target.coder.name, n_missing, table.n_rows, dataset)]
