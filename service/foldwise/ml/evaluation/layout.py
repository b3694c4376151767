"""The columns that say how rows may be split: their groups, their times or their folds."""

import re
from dataclasses import replace

import numpy as np

from foldwise.cells.coder import code_column
from foldwise.contract.evaluation import ByColumn, InTimeOrder, Resampling
from foldwise.contract.requests import Experiment
from foldwise.errors import InvalidInput, quoted
from foldwise.ml.compiled.layout import Floats
from foldwise.ml.evaluation.resampling import outer_splits
from foldwise.ml.evaluation.splits import Split, splits_by_value
from foldwise.ml.preparation.features import RowLayout, in_order_of_appearance
from foldwise.ml.preparation.table import StoredTable
from foldwise.ml.preparation.target import Target

_ORDERED_FORM = re.compile(r"[^0]*(0+[^0]*|0000[^0].*)")
_LACKS = {
    "fold_by": ("missing_fold", "belong to no fold"),
    "group_by": ("missing_group", "belong to no group"),
    "order_by": ("missing_time", "have no place in time"),
}


def splitting_columns(request: Experiment) -> dict[str, str]:
    """By the field that names each. The outer method comes before the inner one."""
    methods = [*([request.tuning.evaluation] if request.tuning else []), request.evaluation]
    named = ((field, getattr(method, field, None)) for method in methods for field in _LACKS)
    return {field: name for field, name in named if name is not None}


def read_layout(request: Experiment, table: StoredTable, target: Target) -> RowLayout:
    """Of the labelled rows."""
    named, layout = splitting_columns(request), RowLayout(target.rows)
    if "group_by" in named:
        groups = _read(table, "group_by", named["group_by"], target)
        layout = replace(layout, groups=in_order_of_appearance(groups))
    elif isinstance(request.evaluation, ByColumn) and request.tuning:
        # Folds may be sites or seasons. With enough of them, inner splits hold out whole ones too.
        folds = in_order_of_appearance(_read(table, "fold_by", named["fold_by"], target))
        if folds.max() >= getattr(request.tuning.evaluation, "folds", 2):
            layout = replace(layout, groups=folds)
    if "order_by" in named:
        methods = request.evaluation, request.tuning and request.tuning.evaluation
        gap = max(method.gap for method in methods if isinstance(method, InTimeOrder))
        layout = replace(layout, times=_read(table, "order_by", named["order_by"], target), gap=gap)
    return layout


def split_rows(
    request: Experiment, table: StoredTable, target: Target, layout: RowLayout
) -> list[Split]:
    """The splits of the labelled rows. A test set, or no evaluation, makes none."""
    method = request.evaluation
    if isinstance(method, Resampling | InTimeOrder):
        return outer_splits(method, target.labels, layout.groups, layout.times, request.seed)
    if not isinstance(method, ByColumn):
        return []
    splits = splits_by_value(_read(table, "fold_by", method.fold_by, target))
    if len(splits) < 2:
        raise InvalidInput(
            "too_few_folds",
            f"{quoted(method.fold_by)} has one value, which leaves no rows to train on. Choose a "
            "`fold_by` column with two or more.",
        )
    return splits


def _read(table: StoredTable, field: str, name: str, target: Target) -> Floats:
    """Numbers that sort as the column does."""
    rule = table.rules[name]
    as_type = rule.type if rule.type in ("numeric", "datetime") else "categorical"
    coder, values = code_column(name, table.read([name])[name], rule, as_type)
    if (unplaced := target.rows[np.isnan(values[target.rows])]).size:
        code, outcome = _LACKS[field]
        raise InvalidInput(
            code,
            f"{quoted(name)} is empty in {len(unplaced):,} labelled rows, the first being row "
            f"{unplaced[0]}, so they {outcome}. Fill them in, or choose another `{field}`.",
        )
    if field == "order_by" and not _sorts_in_time(coder.labels() if coder.categories else []):
        raise InvalidInput(
            "unordered_column",
            f"{quoted(name)} holds text such as {quoted(coder.categories[0])}, whose order in time "
            "is not known. Choose an `order_by` column of dates or numbers.",
        )
    return values[target.rows]


def _sorts_in_time(labels: list[bool | int | str]) -> bool:
    """Numbers do, and so do texts of one form that has one number or begins with a year."""
    forms = {re.sub(r"\d", "0", label) for label in labels if isinstance(label, str)}
    return len(forms) < 2 and all(map(_ORDERED_FORM.fullmatch, forms))
