"""A filled-in request and its tables, as arrays and splits."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from foldwise.cells.coder import Coder, code_column
from foldwise.contract.evaluation import ByColumn, Holdout, KFold
from foldwise.contract.jobs import JobRequest
from foldwise.contract.results import Finding
from foldwise.errors import InvalidInput, quoted
from foldwise.ml.compiled.layout import Integers
from foldwise.ml.decision import Decision
from foldwise.ml.evaluation import findings
from foldwise.ml.evaluation.duplicates import group_duplicates
from foldwise.ml.evaluation.other_dataset import about_test_set
from foldwise.ml.evaluation.splits import Split, random_splits, splits_by_value
from foldwise.ml.preparation.features import Features, RowLayout, Sample
from foldwise.ml.preparation.inputs import read_inputs, to_features
from foldwise.ml.preparation.table import StoredTable
from foldwise.ml.preparation.target import Target, read_target


@dataclass(frozen=True)
class Problem:
    """A job's labelled rows: those of its dataset, then those of its test set if it has one."""

    target: Target
    decision: Decision
    inputs: list[Coder]
    features: Features
    labels: Integers
    dataset_rows: Integers  # Where each stands in its own dataset.
    splits: list[Split]
    findings: list[Finding]
    shown: list[pl.Series]  # The id and kept columns of the tested dataset, whole.

    def sample(self, rows: Integers) -> Sample:
        layout = RowLayout(self.dataset_rows)
        return Sample(
            self.features, rows, self.labels[rows], len(self.target.classes), None, layout
        )


def load_problem(request: JobRequest, table: StoredTable, test_set: StoredTable | None) -> Problem:
    """Decode the columns that the job needs, once."""
    method, names = request.evaluation, request.features or []
    shown = shown_columns(request)
    fold_by = [method.fold_by] if isinstance(method, ByColumn) else []
    cells = table.read([request.target, *names, *fold_by, *([] if test_set else shown)])
    target = read_target(request.target, cells[request.target], table.rules[request.target])
    inputs, columns = read_inputs(table, cells, names, request.types, target.rows)
    labels, rows = target.labels, target.rows
    if test_set:
        cells = test_set.read([request.target, *names, *shown])
        tested = target.in_test_set(cells[request.target])
        labels, rows = np.r_[labels, tested.labels], np.r_[rows, tested.rows]
        columns = [
            np.r_[column, coder.encode(cells[coder.name])[tested.rows]]
            for coder, column in zip(inputs, columns, strict=True)
        ]
    features = to_features(inputs, columns)

    found: list[Finding] = []
    splits = []
    if isinstance(method, KFold | Holdout):
        groups, found = group_duplicates(method, inputs, columns, features)
        splits = random_splits(method, labels, groups, request.seed)
    elif isinstance(method, ByColumn):
        splits = column_splits(table, method.fold_by, cells[method.fold_by], target)
    elif test_set:
        splits = [Split(np.arange(len(target.rows), len(rows)), len(target.rows))]
        found = about_test_set(inputs, columns, features, len(target.rows))
    positive = None if request.positive_label is None else target.find(request.positive_label)
    decision = Decision() if positive is None else Decision(positive, 0.5)
    kept = [cells[name] for name in shown]
    n_classes = len(target.classes)
    counts = np.array([np.bincount(labels[split.test], minlength=n_classes) for split in splits])
    if splits and not counts.all():
        rare = [target.classes[place] for place in np.flatnonzero(~counts.all(axis=0))]
        found.append(findings.rare_class(request.target, rare))
    return Problem(target, decision, inputs, features, labels, rows, splits, found, kept)


def shown_columns(request: JobRequest) -> list[str]:
    """The columns that are stored beside each prediction: the id, then the kept ones."""
    return [*([] if request.id_column is None else [request.id_column]), *request.keep_columns]


def column_splits(table: StoredTable, name: str, cells: pl.Series, target: Target) -> list[Split]:
    """One split for each value of a column."""
    rule = table.rules[name]
    as_type = rule.type if rule.type in ("numeric", "datetime") else "categorical"
    values = code_column(name, cells, rule, as_type)[1][target.rows]
    if (unplaced := target.rows[np.isnan(values)]).size:
        raise InvalidInput(
            "missing_fold",
            f"{quoted(name)} is empty in {len(unplaced):,} labelled rows, the first being row "
            f"{unplaced[0]}, so they belong to no fold. Fill them in, or choose another `fold_by`.",
        )
    splits = splits_by_value(values)
    if len(splits) < 2:
        raise InvalidInput(
            "too_few_folds",
            f"{quoted(name)} has one value, which leaves no rows to train on. Choose a `fold_by` "
            "column with two or more.",
        )
    return splits
