"""What was decided about the table, and what is odd in its rows."""

from collections.abc import Sequence

from foldwise.contract.base import Label
from foldwise.contract.datasets import Column
from foldwise.contract.results import Finding
from foldwise.errors import listed, quoted


def missing_target(target: str, n_missing: int, n_rows: int, dataset: str) -> Finding:
    return Finding(
        code="missing_target",
        severity="warning" if n_missing > n_rows / 20 else "info",
        detail=f"{n_missing:,} of the {dataset}'s {n_rows:,} rows have no {quoted(target)} and "
        "are left out.",
        columns=[target],
    )


def column_ignored(names: Sequence[str]) -> Finding:
    return Finding(
        code="column_ignored",
        severity="info",
        detail=f"Identifiers and free text are not used as features: {listed(names)}. To use "
        "one, give it another type in `types`.",
        columns=list(names),
    )


def high_cardinality(column: Column) -> Finding:
    return Finding(
        code="high_cardinality",
        severity="info",
        detail=f"{quoted(column.name)} has {column.n_distinct:,} categories, so each has few rows "
        "to learn from. If it is a kind of id, add it to `exclude`.",
        columns=[column.name],
    )


def positive_label_guessed(target: str, label: Label) -> Finding:
    return Finding(
        code="positive_label_guessed",
        severity="info",
        detail=f"Precision, recall, F1 and the areas are for {quoted(label)}, taken as the "
        "positive class since the other is no rarer. Set `positive_label` to choose.",
        columns=[target],
    )


def unseen_category(name: str, n_unseen: int, n_rows: int) -> Finding:
    return Finding(
        code="unseen_category",
        severity="warning" if n_unseen > n_rows / 5 else "info",
        detail=f"In {n_unseen:,} of the {n_rows:,} test rows, {quoted(name)} has a category that "
        "no training row has. Check that both files spell them alike.",
        columns=[name],
    )


def duplicate_rows(n_copies: int, n_rows: int, kept_together: bool) -> Finding:
    outcome = (
        "Each is kept on the same side of every split as its copies, so the scores are for rows "
        'that the model has not seen. Set `evaluation.duplicates` to "split" if new data will '
        "repeat these rows."
        if kept_together
        else "Too few distinct rows are left to keep copies on one side of every split, so the "
        "scores may reward memory."
    )
    return Finding(
        code="duplicate_rows",
        severity="info" if kept_together and n_copies < n_rows / 2 else "warning",
        detail=f"{n_copies:,} of {n_rows:,} rows repeat another row's features. {outcome}",
    )


def common_rows(n_common: int, n_rows: int, about_others: Sequence[Finding]) -> Finding:
    detail = (
        f"{n_common:,} of {n_rows:,} rows have features so common that new data is taken to have "
        "them too, and are split like any others. If they are copies of a record, remove them, or "
        'set `evaluation.duplicates` to "together".'
    )
    for other in about_others:
        return other.model_copy(update={"detail": f"{other.detail} Another {detail}"})
    return Finding(code="duplicate_rows", severity="info", detail=detail)


def seen_in_training(n_seen: int, n_rows: int) -> Finding:
    return Finding(
        code="seen_in_training",
        severity="warning",
        detail=f"{n_seen:,} of the {n_rows:,} test rows have the same features as a training row, "
        "so the scores may reward memory. Remove them from one of the datasets.",
    )
