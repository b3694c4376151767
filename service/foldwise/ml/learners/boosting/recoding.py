"""Features as LightGBM is given them, by rules that follow from the training rows alone."""

from dataclasses import dataclass

import numpy as np

from foldwise.ml.compiled.boosting.recode import recode_rows
from foldwise.ml.compiled.layout import Floats, Integers
from foldwise.ml.compiled.vectors.encode import measure_columns
from foldwise.ml.preparation.features import Sample


@dataclass(frozen=True)
class Recoder:
    """Numbers in a range that LightGBM tells apart, and categories counted from the commonest."""

    unit: Floats  # A power of two, by which a number is multiplied.
    otherwise: Floats  # What a missing number or an unseen category becomes.
    starts: Integers  # Feature i has `codes[starts[i]:starts[i + 1]]`, none if it is numeric:
    codes: Floats  # the new code of a missing cell, then of each old code; NaN if unseen.

    def apply(self, values: Floats, rows: Integers | None = None) -> Floats:
        """From (rows, features), or some `rows` of that."""
        rows = np.arange(len(values)) if rows is None else rows
        recoded = np.empty((len(rows), values.shape[1]))
        recode_rows(values, rows, self.unit, self.otherwise, self.starts, self.codes, recoded)
        return recoded


def fit_recoder(train: Sample) -> Recoder:
    values, is_categorical = train.features.values, train.features.is_categorical
    measures = np.zeros((6, values.shape[1]))
    measure_columns(values, train.rows, measures)
    count, low, high, mean, _, _ = measures
    # LightGBM takes a number under 1e-35 for 0, and cuts nowhere above 1e300.
    _, exponent = np.frexp(np.where(count > 0, np.maximum(-low, high), 1))
    unit = np.ldexp(1.0, np.minimum(np.clip(exponent, 0, 990) - exponent, 1000))
    codes = [
        _by_frequency(values[train.rows, feature]) if categorical else np.empty(0)
        for feature, categorical in enumerate(is_categorical)
    ]
    # Where it has seen no missing number, LightGBM would read one as 0, however unlikely that is.
    is_complete = ~is_categorical & (count == len(train.rows))
    return Recoder(
        unit=unit,
        otherwise=np.where(is_complete, mean * unit, np.nan),
        starts=np.cumsum([0, *map(len, codes)]),
        codes=np.concatenate(codes),
    )


def _by_frequency(cells: Floats) -> Floats:
    """Splits name common categories, so these codes keep their sets of bits short."""
    counts = np.bincount(np.fmax(cells, -1).astype(np.int64) + 1)
    codes = np.empty(len(counts))
    codes[np.argsort(-counts, kind="stable")] = np.arange(len(counts))
    return np.where(counts > 0, codes, np.nan)
