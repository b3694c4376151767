"""A train job's `metrics`: its scores, and what each fold and the final model chose."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from foldwise.contract.evaluation import Bootstrap
from foldwise.contract.results import (
    Failure,
    FoldScores,
    Metrics,
    SelectedColumn,
    TunedCandidate,
    TuningReport,
)
from foldwise.ml.compiled.layout import Integers
from foldwise.ml.evaluation.bootstrap import bootstrap_estimates
from foldwise.ml.evaluation.fold_table import FoldTable
from foldwise.ml.evaluation.predictions import OutOfFold
from foldwise.ml.evaluation.report import fold_rows, per_class
from foldwise.ml.evaluation.scorecard import Tested, score
from foldwise.ml.procedure.fitting import Trained
from foldwise.ml.procedure.recipe import Recipe


class FoldChoices(NamedTuple):
    """What one fold's training rows decided."""

    candidate: int
    columns: Integers | None
    threshold: float | None
    fit_seconds: float


def report_training(
    recipe: Recipe,
    table: FoldTable,
    choices: Sequence[FoldChoices],
    final: Trained,
    stored: OutOfFold,
    own_answers: Tested | None,
) -> Metrics:
    problem, total, estimates = table.problem, table.test.total, None
    if isinstance(problem.method, Bootstrap) and own_answers:
        estimates = bootstrap_estimates(table, score(own_answers, final.decision, False))
        averaged = Tested(stored.row, stored.actual, stored.label, stored.probabilities)
        total = score(averaged, final.decision, False)  # As the confusion matrix counts them.
    classes, positive = problem.target.classes, problem.decision.positive
    return Metrics(
        classes=classes,
        positive_label=None if positive is None else classes[positive],
        threshold=final.decision.threshold,
        test=table.test_scores(),
        train=table.train_scores(),
        baseline=table.baseline_scores(),
        per_class=per_class(total, classes),
        folds=[] if problem.leaves_one_out else _folds(recipe, table, choices),
        calibrated=final.pipeline.is_calibrated(recipe.learner),
        bootstrap=estimates,
        tuning=_tuning(recipe, choices, final) if len(recipe.grid) > 1 else None,
        selection=_selection(table, choices, final) if recipe.selection else None,
    )


def _folds(recipe: Recipe, table: FoldTable, choices: Sequence[FoldChoices]) -> list[FoldScores]:
    chosen = {one.candidate for one in choices}
    params = {place: recipe.grid[place].model_dump(mode="json") for place in chosen}
    rows = fold_rows(table.test.by_fold), fold_rows(table.train)
    return [
        FoldScores(
            fold=index,
            n_train=fold.train_counts.sum(),
            n_test=fold.test.actual.sum(),
            test=test,
            train=train,
            params=params[choice.candidate],
            features=_names(table, choice.columns),
            threshold=choice.threshold,
            fit_seconds=choice.fit_seconds,
        )
        for index, (fold, choice, test, train) in enumerate(
            zip(table.folds, choices, *rows, strict=True)
        )
    ]


def _tuning(recipe: Recipe, choices: Sequence[FoldChoices], final: Trained) -> TuningReport:
    counts = Counter(one.candidate for one in choices)
    candidates = [
        TunedCandidate(
            params=params.model_dump(mode="json"),
            score=trial.score,
            n_chosen=counts[place],
            error=trial.error and Failure(code=trial.error.code, detail=trial.error.detail),
        )
        for place, (params, trial) in enumerate(zip(recipe.grid, final.trials, strict=True))
    ]
    params = candidates[final.chosen].params
    return TuningReport(metric=recipe.metric, params=params, candidates=candidates)


def _selection(
    table: FoldTable, choices: Sequence[FoldChoices], final: Trained
) -> list[SelectedColumn]:
    in_model = dict.fromkeys(_names(table, final.front.columns), 0)
    counts = Counter(in_model)
    counts.update(name for one in choices for name in _names(table, one.columns))
    return [
        SelectedColumn(
            column=name, n_chosen=count, frequency=count / len(choices), in_model=name in in_model
        )
        for name, count in counts.most_common()
    ]


def _names(table: FoldTable, columns: Integers | None) -> list[str]:
    return [] if columns is None else [table.problem.inputs[place].name for place in columns]
