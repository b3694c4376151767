"""Small tables that the tests write."""

import numpy as np
import polars as pl


def mixed_table(n_rows=120, labels=("no", "yes"), seed=0):
    """Numbers, categories and gaps, which say something, but not all, about the target `y`."""
    random = np.random.default_rng(seed)
    kind = random.permutation(n_rows) % len(labels)
    colours = np.array(["red", "green", "blue"])[(kind + (random.random(n_rows) < 0.4)) % 3]
    weights = np.where(random.random(n_rows) < 0.1, np.nan, random.normal(50 - 5 * kind, 8))
    return pl.DataFrame(
        {
            "size": random.normal(kind, 1).round(3),
            "weight": pl.Series(weights.round(2), nan_to_null=True),
            "colour": colours,
            "rooms": random.integers(1, 5, n_rows) + kind,
            "y": [labels[index] for index in kind],
        }
    )


def features(table):
    """Rows to predict, as dicts."""
    return table.drop("y").to_dicts()
