"""A job's folds as tasks, and whoever carries them out: this process, or other machines."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Protocol

from foldwise.contract.evaluation import Holdout
from foldwise.contract.requests import Experiment
from foldwise.ml.evaluation.problem import Problem, load_problem
from foldwise.ml.evaluation.resampling import outer_splits
from foldwise.ml.jobs.plan import Advance, Sources
from foldwise.ml.threads import Threads


class Bench:
    """What a task finds wherever it runs. Each process that works on a job sets one up, once."""

    def __init__(
        self, request: Experiment, sources: Sources, threads: Threads, advance: Advance
    ) -> None:
        self.problem = load_problem(request, sources.table, sources.test_set)
        self.threads, self.advance = threads, advance
        self._seed = request.seed
        self._lock = threading.Lock()
        self._resplit = self.problem

    def split_by(self, method: Holdout | None) -> Problem:
        """The problem under another holdout than the request's, if one is given."""
        if method is None:
            return self.problem
        with self._lock:
            if self._resplit.method != method:
                labels, groups = self.problem.labels, self.problem.layout.groups
                splits = outer_splits(method, labels, groups, None, self._seed)
                self._resplit = replace(self.problem, method=method, splits=splits)
            return self._resplit


type FoldTask[Result] = Callable[[Bench], Result]
"""It and its result can be pickled, and it holds no rows. Running it twice does no harm."""


class Crew(Protocol):
    """Carries out tasks."""

    def __call__[Result](
        self,
        bench: Bench,
        tasks: Sequence[FoldTask[Result]],
        take: Callable[[Result], None],
        beside: Sequence[Callable[[], None]] = (),
    ) -> None:
        """Give each result to `take` once, in any order and from any thread.

        Work in `beside` is done in this process meanwhile. If tasks fail, the first one's error
        is raised.
        """


def local_crew[Result](
    bench: Bench,
    tasks: Sequence[FoldTask[Result]],
    take: Callable[[Result], None],
    beside: Sequence[Callable[[], None]] = (),
) -> None:
    """The bench's own threads."""

    def carry_out(task: FoldTask[Result]) -> None:
        take(task(bench))

    works: list[Callable[[], None]] = [*(partial(carry_out, task) for task in tasks), *beside]
    bench.threads.map(lambda work: work(), works)
