"""A sweep: every point of a grid, scored on the same folds, with no model at the end."""

import itertools
import time
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from foldwise.contract.jobs import JobRequest
from foldwise.contract.results import CANDIDATES, Candidate, Failure, MetricName
from foldwise.errors import FoldwiseError, InvalidInput
from foldwise.ml.evaluation.fold import Fold, FoldResult
from foldwise.ml.evaluation.metrics import LOWER_IS_BETTER
from foldwise.ml.evaluation.outcome import Outcome
from foldwise.ml.evaluation.problem import Problem
from foldwise.ml.evaluation.report import FoldTable, number, summarise
from foldwise.ml.learners import choose_learner
from foldwise.ml.learners.base import Learner, Params
from foldwise.ml.learners.grid import expand_grid, sharing_groups
from foldwise.ml.threads import Threads

Scored = FoldResult | FoldwiseError


def run_sweep(
    request: JobRequest, problem: Problem, threads: Threads, on_fit: Callable[[], None]
) -> Outcome:
    """Rank the candidates. Those that fail come last, and the job fails only if all do."""
    learner, _ = choose_learner(request.learner)
    grid = expand_grid(learner, request.learner, problem.target)
    scored: list[dict[int, Scored]] = [{} for _ in grid]

    def run(task: tuple[list[int], int]) -> None:
        group, index = task
        fold = Fold(request, problem, index)
        results = _score_group(learner, fold, [grid[place] for place in group], threads)
        for place, result in zip(group, results, strict=True):
            scored[place][index] = result
            on_fit()

    folds = range(len(problem.splits))
    threads.map(run, itertools.product(sharing_groups(learner, grid), folds))
    candidates, baseline = [], None
    for place, params in enumerate(grid):
        results = [scored[place][index] for index in folds]
        fields: dict[str, Any] = {"index": place, "learner": learner.name}
        if error := next((one for one in results if isinstance(one, FoldwiseError)), None):
            fields["error"] = Failure(code=error.code, detail=error.detail)
        else:
            table = FoldTable(problem, [one for one in results if isinstance(one, FoldResult)])
            baseline = baseline or table.baseline_scores()
            fields |= _measures(table, problem)
        candidates.append(Candidate(params=params.model_dump(mode="json"), rank=0, **fields))
    ranked = _rank(candidates, request.metric or "accuracy")
    if failure := ranked[0].error:
        raise InvalidInput(failure.code, f"Every candidate failed. The first: {failure.detail}")
    summary = summarise(request, ranked[0].test, baseline or {})
    return Outcome(
        summary=summary.model_copy(update={"optimistic": ranked[0].optimistic}),
        documents={"candidates": CANDIDATES.dump_json(ranked).decode()},
    )


def _score_group(
    learner: Learner[Any], fold: Fold, group: Sequence[Params], threads: Threads
) -> list[Scored]:
    """Candidates that share work also share its time, equally."""
    results: dict[int, FoldResult] = {}
    seconds, resumed = 0.0, time.perf_counter()
    try:
        for place, answer in learner.predict_grid(
            fold.train, fold.values, group, fold.seed, threads
        ):
            seconds += time.perf_counter() - resumed
            results[place] = fold.score(answer, 0)
            resumed = time.perf_counter()
    except FoldwiseError as error:
        if len(group) == 1:
            return [error]
        # One candidate's failure must not take the others with it.
        return [_score_group(learner, fold, [params], threads)[0] for params in group]
    return [
        results[place]._replace(fit_seconds=seconds / len(group)) for place in range(len(group))
    ]


def _measures(table: FoldTable, problem: Problem) -> dict[str, Any]:
    fields: dict[str, Any] = {
        "test": table.test_scores(),
        "train": table.train_scores(),
        "fit_seconds": np.mean([fold.fit_seconds for fold in table.folds]),
    }
    if (positive := problem.decision.positive) is not None:
        with np.errstate(invalid="ignore"):
            recall = table.total.correct / table.total.actual
        fields |= {"tpr": number(recall[positive]), "fpr": number(1 - recall[1 - positive])}
    return fields


def _rank(candidates: Sequence[Candidate], metric: MetricName) -> list[Candidate]:
    """Best first; on a tie, in the grid's order."""

    def badness(candidate: Candidate) -> tuple[bool, float]:
        value = None if candidate.error else candidate.test[metric].value
        if value is None:
            return candidate.error is not None, np.inf
        return False, round(value if metric in LOWER_IS_BETTER else -value, 12)

    return [
        candidate.model_copy(update={"rank": rank, "optimistic": rank == 1 < len(candidates)})
        for rank, candidate in enumerate(sorted(candidates, key=badness), 1)
    ]
