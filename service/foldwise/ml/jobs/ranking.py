"""Naming, measuring and ranking a job's candidates."""

import time
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from foldwise.contract.candidates import Candidate
from foldwise.contract.results import Failure, MetricName
from foldwise.errors import FoldwiseError
from foldwise.ml.compiled.layout import Floats
from foldwise.ml.evaluation.fold_cards import Scores, number
from foldwise.ml.evaluation.fold_table import FoldTable
from foldwise.ml.evaluation.metrics import merit
from foldwise.ml.evaluation.report import summarise
from foldwise.ml.jobs.outcome import Outcome
from foldwise.ml.procedure.trials import all_failed

TIMED_ROWS = 1000


def measures(result: FoldTable | FoldwiseError) -> dict[str, Any]:
    """The fields of a `Candidate` that follow from its folds."""
    if isinstance(result, FoldwiseError):
        return {"error": Failure(code=result.code, detail=result.detail)}
    fields: dict[str, Any] = {"test": result.test_scores(), "train": result.train_scores()}
    if (positive := result.problem.decision.positive) is not None:
        with np.errstate(invalid="ignore"):
            recall = result.test.total.correct / result.test.total.actual
        fields |= {"tpr": number(recall[positive]), "fpr": number(1 - recall[1 - positive])}
    return fields


def time_predicting(predict: Callable[[Floats], Floats], values: Floats) -> float:
    """The seconds for `TIMED_ROWS` of (rows, features), which are repeated if they are fewer."""
    values = values.take(np.arange(TIMED_ROWS), axis=0, mode="wrap")
    predict(values[:1])  # Whatever has to be compiled is not timed.
    started = time.perf_counter()
    predict(values)
    return time.perf_counter() - started


def rank(candidates: Sequence[Candidate], metric: MetricName) -> list[Candidate]:
    """Best first; on a tie, as given. Failures come last, and it is an error if all failed."""

    def standing(one: Candidate) -> tuple[bool, float]:
        return (True, 0) if one.error else (False, -merit(metric, one.test[metric].value))

    ranked = sorted(candidates, key=standing)
    if failure := ranked[0].error:
        raise all_failed(failure.code, failure.detail, len(ranked))
    return [
        candidate.model_copy(update={"rank": place, "optimistic": place == 1 < len(ranked)})
        for place, candidate in enumerate(ranked, 1)
    ]


def ranked_outcome(ranked: Sequence[Candidate], metric: MetricName, baseline: Scores) -> Outcome:
    summary = summarise(metric, ranked[0].test, baseline)
    return Outcome(
        summary.model_copy(update={"optimistic": ranked[0].optimistic}), candidates=ranked
    )


def distinct_names(names: Sequence[str]) -> list[str]:
    """One that is given more than once is followed by its place, as in `svm#0` and `svm#2`."""
    counts = Counter(names)
    return [f"{name}#{place}" if counts[name] > 1 else name for place, name in enumerate(names)]
