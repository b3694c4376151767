"""How often the intervals hold the true score, and how often the paired test errs or finds a lead.

The true score is the mean, over all draws, of one fold's model scored on thousands of fresh rows.
"""

import argparse
import itertools
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from threadpoolctl import threadpool_limits

from benchmarks.populations import POPULATIONS, VIEWS, Population
from foldwise.contract.datasets import UploadOptions
from foldwise.contract.jobs import read_request
from foldwise.contract.limits import Limits
from foldwise.errors import InvalidInput
from foldwise.ingest.table import read_table
from foldwise.ml.evaluation.assessment import Assessment, assess
from foldwise.ml.evaluation.comparison import compare_pairs
from foldwise.ml.evaluation.fold import Fold
from foldwise.ml.evaluation.fold_table import FoldTable
from foldwise.ml.evaluation.metrics import compute_metrics, stack
from foldwise.ml.evaluation.problem import load_problem
from foldwise.ml.evaluation.scorecard import Tested, score
from foldwise.ml.jobs.driver import plan_job
from foldwise.ml.jobs.plan import Sources
from foldwise.ml.preparation.table import StoredTable
from foldwise.ml.procedure.fitting import follow_recipe
from foldwise.ml.procedure.left_out import answer_left_out
from foldwise.ml.procedure.recipe import read_recipe
from foldwise.ml.threads import ONE_THREAD

RESAMPLINGS: dict[str, dict[str, Any]] = {
    "kfold": {"method": "kfold"},
    "kfold_repeated": {"method": "kfold", "folds": 3, "repeats": 2},
    "holdout": {"method": "holdout"},
    "holdout_repeated": {"method": "holdout", "repeats": 5},
    "leave_one_out": {"method": "leave_one_out"},
    "bootstrap": {"method": "bootstrap", "repeats": 10},
}
METHODS = RESAMPLINGS | {
    "time": {"method": "time", "order_by": "time"},
    "column": {"method": "column", "fold_by": "site"},
    "test_set": {"method": "test_set", "dataset_id": "test"},
}
LEARNERS = "naive_bayes", "decision_tree"
PAIRED = "accuracy", "balanced_accuracy", "f1", "roc_auc", "mcc", "log_loss", "expected_cost"
FRESH_ROWS = 3000
MOST_LEFT_OUT = 150
"""Leave-one-out is tried on no more rows or groups than this."""


class Trial(NamedTuple):
    """One learner on one view of one draw."""

    table: FoldTable
    on_fresh_rows: dict[str, float]


def trials(
    population: Population, methods: Sequence[str], learners: Sequence[str], draws: int, seed: int
) -> Iterator[tuple[str, dict[tuple[str, str], Trial]]]:
    """For each draw and method, each learner's trial on each view."""
    requests: dict[tuple[str, ...], Any] = {}
    for draw in range(draws):
        random, n_rows = np.random.default_rng([seed, draw]), population.n_rows
        table, test_set = (_stored(population.draw(size, random)) for size in (n_rows, n_rows))
        fresh = population.draw(FRESH_ROWS, random)
        for method in filter(lambda name: _suits(name, population), methods):
            sources, made = Sources(table, test_set if method == "test_set" else None), {}
            try:
                for learner, view in itertools.product(learners, VIEWS):
                    if (key := (method, learner, view)) not in requests:
                        requests[key] = _request(population, sources, *key)
                    made[learner, view] = _trial(requests[key], sources, fresh, draw)
            except InvalidInput:  # A draw may have fewer groups than there are folds.
                continue
            yield method, made


def records(method: str, made: dict[tuple[str, str], Trial]) -> Iterator[dict[str, Any]]:
    """What each trial reported, and what was said of it against its twin and the first learner."""
    first = next(iter(made))[0]
    for (learner, view), (table, on_fresh_rows) in made.items():
        twin, rival = made[learner, "b"].table, made[first, view].table
        for metric, reported in table.test_scores().items():
            pairs = {
                "false_alarm": view == "a" and twin,
                "power": view == "a" and learner != first and rival,
            }
            yield {
                "method": method,
                "learner": learner,
                "metric": metric,
                "fresh": on_fresh_rows[metric],
                **dict(zip(("low", "high"), reported.ci or (None, None), strict=True)),
                "value": reported.value,
                **dict.fromkeys(pairs),
                **{
                    name: compare_pairs({"a": table, "b": other}, metric)[0].verdict != "undecided"
                    for name, other in pairs.items()
                    if other and metric in PAIRED
                },
            }


def tally(rows: Sequence[dict[str, Any]]) -> pl.DataFrame:
    """One row for each method, learner and metric."""
    truth = pl.col("fresh").fill_nan(None).mean()
    return (
        pl.DataFrame(rows, infer_schema_length=None)
        .group_by("method", "learner", "metric", maintain_order=True)
        .agg(
            truth=truth,
            n=pl.col("low").count(),
            coverage=((pl.col("low") <= truth) & (truth <= pl.col("high"))).mean(),
            width=(pl.col("high") - pl.col("low")).mean(),
            # The width that would do, if the size of the errors were known.
            ideal=2 * (pl.col("value") - truth).abs().quantile(0.95),
            false_alarm=pl.col("false_alarm").mean(),
            power=pl.col("power").mean(),
        )
    )


def summary(cells: pl.DataFrame, by: str) -> pl.DataFrame:
    return cells.group_by(by, maintain_order=True).agg(
        coverage=pl.col("coverage").mean(),
        least=pl.col("coverage").min(),
        width_over_ideal=(pl.col("width") / pl.col("ideal")).median(),
        false_alarm=pl.col("false_alarm").mean(),
        most=pl.col("false_alarm").max(),
        power=pl.col("power").mean(),
    )


def _suits(method: str, population: Population) -> bool:
    if method == "leave_one_out":
        return population.n_rows / population.group_size <= MOST_LEFT_OUT
    return method in RESAMPLINGS or population.group_size == 1


def _stored(columns: dict[str, np.ndarray]) -> StoredTable:
    with tempfile.TemporaryDirectory() as folder:
        pl.DataFrame(columns).write_parquet(path := Path(folder, "table"))
        read = read_table(path, UploadOptions(), Limits())
    described = {column.name: column for column in read.columns}
    return StoredTable(read.to_parquet(), read.frame.height, described, read.reading.rules)


def _request(population: Population, sources: Sources, method: str, learner: str, view: str) -> Any:
    grouping = {"duplicates": "together"} if population.likeness == 1 else {"group_by": "group"}
    fields = {
        "dataset_id": "table",
        "target": "y",
        "features": VIEWS[view],
        "learner": {"name": learner},
        "evaluation": METHODS[method] | (grouping if population.group_size > 1 else {}),
        "train_score_rows": 1,
    }
    return plan_job(read_request(fields | population.request), sources, Limits()).request


def _trial(request: Any, sources: Sources, fresh: dict[str, np.ndarray], draw: int) -> Trial:
    request = request.model_copy(update={"seed": draw})
    problem = load_problem(request, sources.table, sources.test_set)
    recipe, assessment = read_recipe(request, problem), Assessment(problem)
    known, unanswered = answer_left_out(recipe, problem)
    for tested in known:
        assessment.gather(tested)
    chosen = draw % len(problem.splits)
    for index in {*unanswered, chosen}:
        fold = Fold(request, problem, index)
        trained = follow_recipe(recipe, fold.train, fold.seed, ONE_THREAD)
        _, kept = assess(problem, fold, trained.predict(fold.values), trained.decision)
        assessment.keep(index, kept)
        if index == chosen:
            probabilities = trained.predict(np.column_stack([fresh[x] for x in request.features]))
            predicted = trained.decision.decide(probabilities)
            card = score(
                Tested(fresh["time"], fresh["y"], predicted, probabilities), recipe.decision
            )
    on_fresh_rows = compute_metrics(stack([card]), recipe.decision)
    table = FoldTable(problem, assessment.results())
    return Trial(table, {name: float(values[0]) for name, values in on_fresh_rows.items()})


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.coverage", description=__doc__)
    parser.add_argument("--populations", nargs="+", choices=POPULATIONS, default=POPULATIONS)
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=list(METHODS))
    parser.add_argument("--learners", nargs="+", default=LEARNERS)
    parser.add_argument("--draws", type=int, default=100, help="tables drawn from each population")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--csv", type=Path, help="a file for the figures of every combination")
    options, tallies = parser.parse_args(), []
    with threadpool_limits(1):
        for name in options.populations:
            made = trials(
                POPULATIONS[name], options.methods, options.learners, options.draws, options.seed
            )
            rows = [row for method, of_draw in made for row in records(method, of_draw)]
            tallies.append(tally(rows).with_columns(population=pl.lit(name)))
    cells = pl.concat(tallies)
    if options.csv:
        cells.write_csv(options.csv)
    with pl.Config(tbl_rows=-1, float_precision=3, tbl_formatting="MARKDOWN", tbl_width_chars=120):
        for by in ("method", "metric", "population"):
            print(summary(cells, by))


if __name__ == "__main__":
    main()
