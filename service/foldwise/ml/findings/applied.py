"""Which rows a stored model was scored on, and why not the others."""

from collections.abc import Sequence

from foldwise.contract.base import Label, Notice
from foldwise.contract.results import Finding
from foldwise.errors import listed, quoted


def unusual_cells(notice: Notice, model_id: str | None = None) -> Finding:
    detail = notice.detail if model_id is None else f"For {model_id}: {notice.detail}"
    return Finding(code=notice.code, severity="warning", detail=detail, columns=notice.columns)


def seen_in_training(n_seen: int, n_rows: int, subject: str, is_left_out: bool) -> Finding:
    if not is_left_out:
        outcome = "`score_all_rows` scores them too, so the scores may reward memory."
    elif n_seen < n_rows:
        outcome = f"They are left out of the scores, which are of the other {n_rows - n_seen:,}."
    else:
        outcome = "That leaves no row to score. Use a dataset with newer rows."
    return Finding(
        code="seen_in_training",
        severity="info" if is_left_out and n_seen < n_rows else "warning",
        detail=f"{n_seen:,} of the {n_rows:,} labelled rows are ones that {subject} trained on. "
        + outcome,
    )


def training_rows_unknown(model_id: str) -> Finding:
    return Finding(
        code="training_rows_unknown",
        severity="warning",
        detail=f"{model_id} is of model format 1, which keeps no record of its training rows, so "
        "a score may reward memory. Train it again, or if you know that these rows are new to "
        "it, set `score_all_rows`.",
    )


def matched_without(model_id: str, names: Sequence[str]) -> Finding:
    return Finding(
        code="rows_matched_loosely",
        severity="info",
        detail=f"The dataset has no usable {listed(names)}, so {model_id} knows its training rows "
        "by its inputs alone. A new row that equals one of them may be taken for it.",
        columns=list(names),
    )


def copies_drawn(model_id: str, n_drawn: int) -> Finding:
    return Finding(
        code="rows_matched_loosely",
        severity="warning",
        detail=f"{n_drawn:,} rows equal a training row of {model_id}, and the dataset has more of "
        "them than training had, in another order. As many as training had are drawn at random "
        "to count as seen. An id column would tell the old rows from the new.",
    )


def changed_since_training(model_id: str, id_column: str, n_changed: int, n_new: int) -> Finding:
    return Finding(
        code="resembles_training",
        severity="warning" if n_changed > n_new / 20 else "info",
        detail=f"{n_changed:,} of the {n_new:,} rows that are new to {model_id} have the "
        f"{quoted(id_column)} of a training row, with other cells. If they are old rows that were "
        "edited, the scores may reward memory: remove them.",
        columns=[id_column],
    )


def renamed_since_training(model_id: str, id_column: str, n_renamed: int, n_new: int) -> Finding:
    return Finding(
        code="resembles_training",
        severity="warning",
        detail=f"{n_renamed:,} of the {n_new:,} rows that are new to {model_id} have the cells of "
        f"a training row under another {quoted(id_column)}. If the ids have changed, the scores "
        "reward memory: upload the dataset without that column.",
        columns=[id_column],
    )


def unknown_label(target: str, labels: Sequence[object], n_unknown: int, subject: str) -> Finding:
    return Finding(
        code="unknown_label",
        severity="warning",
        detail=f"{n_unknown:,} rows have a class that {subject} cannot give: {listed(labels)}. "
        "They are left out of the scores, which would be lower with them, since every one is "
        "predicted wrongly. Respell them, or train on them.",
        columns=[target],
    )


def absent_classes(target: str, labels: Sequence[Label]) -> Finding:
    return Finding(
        code="rare_class",
        severity="warning",
        detail=f"No scored row is of these classes, so the scores say nothing of them: "
        f"{listed(labels)}.",
        columns=[target],
    )


def lacks_classes(model_id: str, labels: Sequence[Label]) -> Finding:
    return Finding(
        code="models_differ",
        severity="info",
        detail=f"{model_id} lacks classes that another model has: {listed(labels)}. It gives them "
        "the probability 0, and their rows count as its errors.",
    )


def positive_labels_differ(label: Label) -> Finding:
    return Finding(
        code="models_differ",
        severity="info",
        detail="The models have different positive labels. Each decides by its own threshold, and "
        f"precision, recall, F1 and the areas are for {quoted(label)}. Set `positive_label` to "
        "choose.",
    )
