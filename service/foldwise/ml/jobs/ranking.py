"""Putting a job's candidates in order."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from foldwise.contract.candidates import Candidate
from foldwise.contract.results import Failure, MetricName
from foldwise.errors import FoldwiseError
from foldwise.ml.evaluation.fold_cards import Scores, number
from foldwise.ml.evaluation.fold_table import FoldTable
from foldwise.ml.evaluation.metrics import merit
from foldwise.ml.evaluation.report import summarise
from foldwise.ml.jobs.outcome import Outcome
from foldwise.ml.procedure.trials import all_failed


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
