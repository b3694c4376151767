"""Which of a dataset's rows a stored model trained on. No label's value has a say in it."""

from contextlib import suppress

import numpy as np
import polars as pl
from numpy.typing import NDArray

from foldwise.contract.results import Finding
from foldwise.errors import InvalidInput
from foldwise.ml.compiled.layout import Integers
from foldwise.ml.evaluation.other_dataset import was_misread
from foldwise.ml.findings import applied as findings
from foldwise.ml.model import Header
from foldwise.ml.preparation.row_keys import hash_ids, only_number_rows
from foldwise.ml.preparation.survey import survey
from foldwise.ml.preparation.table import StoredTable

Mask = NDArray[np.bool_]


class Recognition:
    """Matches some `rows` of a table to a model's training rows."""

    def __init__(self, model_id: str, table: StoredTable, rows: Integers, seed: int) -> None:
        self._model_id, self._table, self._rows, self._seed = model_id, table, rows, seed
        self.findings: list[Finding] = []

    def seen(self, header: Header, trained_on: Integers, cells: Integers) -> Mask:
        """`trained_on` is (1 or 2, training rows), and `cells` is of the table's every row."""
        cells = cells[self._rows]
        marks = self._second_keys(header) if len(trained_on) > 1 else None
        if marks is None:
            return self._match(trained_on[0], cells)
        then, now = trained_on[0] + trained_on[1], cells + marks[self._rows]
        is_seen = self._match(then, now)
        if header.id_column is None:
            return is_seen
        is_gone = ~_among(then, now)
        if only_number_rows(marks):
            # The export may have numbered its rows afresh, so those not found may still be here.
            is_seen[~is_seen] = self._match(trained_on[0, is_gone], cells[~is_seen])
        else:
            new = np.array([cells, marks[self._rows]])[:, ~is_seen]
            self._point_out_likeness(header.id_column, trained_on, is_gone, new)
        return is_seen

    def _second_keys(self, header: Header) -> Integers | None:
        table, unused = self._table, header.unused
        names = [coder.name for coder in unused] if header.id_column is None else [header.id_column]
        unusable = [name for name in names if name not in table.columns]
        if not unusable and header.id_column is not None:
            if table.columns[header.id_column].n_distinct:
                return hash_ids(table.read(names)[header.id_column])
        elif not unusable:
            # The model does not need these columns, so a fault in one is no reason to refuse.
            with suppress(InvalidInput):
                if not any(was_misread(coder, table) for coder in unused):
                    return survey(table, unused).hashes
        self.findings.append(findings.matched_without(self._model_id, unusable or names))
        return None

    def _match(self, then: Integers, now: Integers) -> Mask:
        """Of rows that are equal, only as many are seen as training had."""
        if pl.Series(now).n_unique() == len(now):
            return _among(now, then)
        n_then = _counts_in(then, now)
        is_unsure = (n_then > 0) & (_counts_in(now, now) > n_then)
        if not is_unsure.any():
            return n_then > 0
        # An export that only grew has the training rows in their order, at its start or its end.
        for step in (1, -1):
            is_seen = _copy_numbers(now[::step])[::step] < n_then
            if np.array_equal(now[is_seen], then):
                return is_seen
        # In any other order, the first copies may be those of one class.
        order = np.random.default_rng(self._seed).permutation(len(now))
        is_seen[order] = _copy_numbers(now[order]) < n_then[order]
        self.findings.append(findings.copies_drawn(self._model_id, int(is_unsure.sum())))
        return is_seen

    def _point_out_likeness(
        self, id_column: str, trained_on: Integers, is_gone: Mask, new: Integers
    ) -> None:
        """New rows that have one of the two keys of a training row which is not here."""
        gone, n_new, about = trained_on[:, is_gone], new.shape[1], (self._model_id, id_column)
        n_renamed, n_changed = (int(_among(*keys).sum()) for keys in zip(new, gone, strict=True))
        if n_changed:
            self.findings.append(findings.changed_since_training(*about, n_changed, n_new))
        # Where training rows often equal one another, new ones do so by chance.
        if n_renamed > n_new / 2 and pl.Series(trained_on[0]).n_unique() > 0.9 * len(is_gone):
            self.findings.append(findings.renamed_since_training(*about, n_renamed, n_new))


def _counts_in(keys: Integers, wanted: Integers) -> Integers:
    """How often each of `wanted` is among `keys`."""
    distinct, counts = np.unique(keys, return_counts=True)
    found = pl.Series(wanted).replace_strict(distinct, counts, default=0, return_dtype=pl.Int64)
    return found.to_numpy()


def _among(wanted: Integers, keys: Integers) -> Mask:
    return pl.Series(wanted).is_in(pl.Series(keys).implode()).to_numpy(writable=True)


def _copy_numbers(keys: Integers) -> Integers:
    """For each key, how many equal ones come before it."""
    numbered = pl.DataFrame({"key": keys}).select(pl.int_range(pl.len()).over("key"))
    return numbered.to_series().to_numpy()
