"""The bootstrap's four estimates of accuracy. The last is Efron and Tibshirani's .632+."""

import numpy as np

from foldwise.contract.results import BootstrapEstimates
from foldwise.ml.evaluation.fold_table import FoldTable
from foldwise.ml.evaluation.scorecard import Scorecard

IN_BAG = 0.632
"""The share of rows that a large sample draws."""


def bootstrap_estimates(table: FoldTable, resubstituted: Scorecard) -> BootstrapEstimates:
    """`resubstituted` scores the final model on its own rows."""
    n_rows = resubstituted.actual.sum()
    out_of_bag = float(table.test.by_fold["accuracy"].mean())
    own = resubstituted.correct.sum() / n_rows
    by_chance = float(resubstituted.actual @ resubstituted.predicted / n_rows**2)
    point632 = IN_BAG * out_of_bag + (1 - IN_BAG) * own
    floored = max(out_of_bag, by_chance)
    overfitting = (own - floored) / (own - by_chance) if own > floored else 0
    shift = (1 - IN_BAG) * IN_BAG * overfitting / (1 - (1 - IN_BAG) * overfitting)
    return BootstrapEstimates(
        out_of_bag=out_of_bag,
        whole_dataset=np.mean([fold.whole_accuracy for fold in table.folds]),
        point632=point632,
        point632_plus=point632 - (own - floored) * shift,
    )
