"""What a leaf costs, for each way of pruning."""

from statistics import NormalDist

import numpy as np

from foldwise.ml.compiled.layout import Trees
from foldwise.ml.compiled.prune import collapse, count_errors


def prune_pessimistic(tree: Trees, n_classes: int, confidence: float) -> Trees:
    """Keep the subtree with the lowest upper bound on its errors, as C4.5 does."""
    errors = np.empty(len(tree.nodes), np.int64)
    count_errors(tree.nodes, tree.counts, np.zeros(n_classes, np.int64), errors)
    size = tree.nodes["size"].astype(np.float64)
    z = NormalDist().inv_cdf(1 - confidence)
    rate = (errors + 0.5) / size
    spread = z * np.sqrt(rate * (1 - rate) / size + (z / size / 2) ** 2)
    wilson = (rate + z * z / size / 2 + spread) / (1 + z * z / size)
    # With no error the binomial bound has a closed form, and the approximation is poor.
    bound = np.where(errors == 0, 1 - confidence ** (1 / size), wilson)
    kept = np.empty_like(tree.nodes)
    n_kept = collapse(tree.nodes, bound * size, kept)
    return tree._replace(nodes=kept[:n_kept].copy())
