"""From neighbours to probabilities."""

import numpy as np

from foldwise.ml.compiled.jit import kernel
from foldwise.ml.compiled.layout import Floats
from foldwise.ml.compiled.neighbours.layout import Places


@kernel
def count_votes(
    labels: Places,
    distances: Floats,
    k: int,
    by_distance: bool,
    class_weights: Floats,
    shares: Floats,
) -> None:
    """Fill `shares`, (queries, classes) of zeros, from the first k columns of the other two.

    By distance, neighbours at distance 0 have the whole vote.
    """
    for query in range(len(shares)):
        total, nearest = 0.0, distances[query, 0]
        for rank in range(k):
            label, distance = np.uint32(labels[query, rank]), distances[query, rank]
            vote = class_weights[label]
            if by_distance and distance > 0:
                vote *= nearest / distance
            shares[query, label] += vote
            total += vote
        for other in range(shares.shape[1]):
            shares[query, other] /= total
