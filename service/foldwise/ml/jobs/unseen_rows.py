"""The rows of a dataset that stored models can fairly be scored on, and their scores there."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import polars as pl

from foldwise.cells.coder import UNSEEN, Coder
from foldwise.contract.applying import ApplyingJob
from foldwise.contract.evaluation import ByTestSet
from foldwise.contract.results import Failure, Finding, RowCounts
from foldwise.errors import quoted
from foldwise.ml.compiled.layout import Floats, Integers
from foldwise.ml.decision import Decision
from foldwise.ml.evaluation.assessment import FoldResult
from foldwise.ml.evaluation.fold_table import FoldTable
from foldwise.ml.evaluation.predictions import NO_CLASS
from foldwise.ml.evaluation.problem import Problem
from foldwise.ml.evaluation.scorecard import Tested, score
from foldwise.ml.evaluation.seen import Mask, Recognition
from foldwise.ml.evaluation.splits import Split
from foldwise.ml.findings import applied as findings
from foldwise.ml.findings.table import missing_target
from foldwise.ml.jobs.plan import StoredModel
from foldwise.ml.preparation.features import Features, RowLayout
from foldwise.ml.preparation.table import StoredTable
from foldwise.ml.preparation.target import Target


@dataclass(frozen=True)
class UnseenRows:
    """`target` holds the rows to score. If there is none, `failure` says why."""

    target: Target
    actual: Integers  # Of every row, with NO_CLASS for a gap or a class that no model has.
    strange: pl.Series  # Of every row: the cell, if it is of such a class.
    counts: RowCounts
    findings: list[Finding]
    failure: Failure | None


def find_unseen_rows(
    request: ApplyingJob,
    table: StoredTable,
    classes: Coder,
    models: Sequence[tuple[StoredModel, Integers]],
) -> UnseenRows:
    """Each model comes with the hashes of the table's rows, by its inputs."""
    name, subject = classes.name, "the model" if len(models) == 1 else "the models"
    cells = table.read([name])[name]
    codes = classes.encode(cells)
    # A row without a label is not scored, and must not pass for the trained row that it equals.
    labelled = np.flatnonzero(~np.isnan(codes))
    is_seen, found = _seen_by_any(request, table, labelled, models)
    n_seen, n_missing = int(is_seen.sum()), table.n_rows - len(labelled)
    if n_seen:
        who = subject if len(models) == 1 else "one of the models"
        found.append(
            findings.seen_in_training(n_seen, len(labelled), who, not request.score_all_rows)
        )
    if n_missing:
        found.append(missing_target(name, n_missing, table.n_rows, "dataset"))
    new = labelled if request.score_all_rows else labelled[~is_seen]
    rows, unknown = new[codes[new] != UNSEEN], new[codes[new] == UNSEEN]
    if len(unknown):
        labels = cells.gather(unknown).unique(maintain_order=True).to_list()
        found.append(findings.unknown_label(name, labels, len(unknown), subject))

    unrecorded = [one.id for one, _ in models if one.model.trained_on is None]
    found += map(findings.training_rows_unknown, unrecorded)
    counts = RowCounts(
        total=table.n_rows,
        scored=len(rows),
        seen_in_training=None if unrecorded else n_seen,
        missing_target=n_missing,
        unknown_label=len(unknown),
    )
    failure = None if len(rows) else _nothing_to_score(name, counts, subject)
    if unrecorded and len(rows) and not request.score_all_rows:
        rows, failure = rows[:0], Failure(code=found[-1].code, detail=found[-1].detail)
    target = Target(classes, rows, codes[rows].astype(np.int64))
    if len(rows) and (absent := [target.classes[at] for at in np.flatnonzero(target.counts == 0)]):
        found.append(findings.absent_classes(name, absent))
    return UnseenRows(
        target=target,
        actual=np.where(codes >= 0, codes, NO_CLASS).astype(np.int64),
        strange=cells.zip_with(pl.Series(codes == UNSEEN), cells.clear(len(cells))),
        counts=counts,
        findings=found,
        failure=failure,
    )


def _seen_by_any(
    request: ApplyingJob,
    table: StoredTable,
    rows: Integers,
    models: Sequence[tuple[StoredModel, Integers]],
) -> tuple[Mask, list[Finding]]:
    is_seen, found = np.zeros(len(rows), np.bool_), []
    for stored, hashes in {one[0].id: one for one in models}.values():
        if stored.model.trained_on is not None:
            recognition = Recognition(stored.id, table, rows, request.seed)
            is_seen |= recognition.seen(stored.model.header, stored.model.trained_on, hashes)
            found += recognition.findings
    return is_seen, found


def _nothing_to_score(target: str, counts: RowCounts, subject: str) -> Failure:
    reasons = {
        f"were in the training of {subject}": counts.seen_in_training,
        f"have no {quoted(target)}": counts.missing_target,
        f"have a class that {subject} cannot give": counts.unknown_label,
    }
    said = ", ".join(f"{count:,} {reason}" for reason, count in reasons.items() if count)
    fix = " If these are new and only look like old ones, set `score_all_rows`."
    return Failure(
        code="no_unseen_rows",
        detail=f"No row is left to score: of {counts.total:,}, {said}. Use labelled rows that "
        f"came after training.{fix if counts.seen_in_training else ''}",
    )


def score_unseen(
    request: ApplyingJob,
    target: Target,
    decision: Decision,
    predicted: Integers,
    probabilities: Floats,
) -> FoldTable:
    """As one split with no training side. Its baseline answers these rows' own class shares."""
    rows = np.arange(len(target.rows))
    problem = Problem(
        target=target,
        decision=decision,
        inputs=[],
        features=Features(np.empty((len(rows), 0)), []),
        labels=target.labels,
        dataset_rows=target.rows,
        layout=RowLayout(),
        method=ByTestSet(method="test_set", dataset_id=request.dataset_id),
        splits=[Split(rows, partial(np.arange, 0))],
        findings=[],
        shown=[],
    )
    tested = Tested(rows, target.labels, predicted, probabilities)
    cards = score(tested, decision), score(tested.part(slice(0)), decision)
    return FoldTable(
        problem, [FoldResult(*cards, target.counts, tested=tested)], model_is_given=True
    )
