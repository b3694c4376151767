"""Predicting with a forest from its packed form, which is made on first use and never stored."""

import math

import numpy as np

from foldwise.ml.compiled.forests.pack import ENDS, UNPACKED, Packed, pack, survey
from foldwise.ml.compiled.forests.walk import LANES, MOST_CODES, mean_votes
from foldwise.ml.compiled.layout import Floats
from foldwise.ml.compiled.trees.layout import LEAF, Trees


def packed_forest(trees: Trees, n_classes: int) -> Packed | None:
    """None for one tree, and for a forest with a bare root, a multiway split or a huge tree."""
    n_trees, n_nodes = len(trees.roots), len(trees.nodes)
    if n_trees == 1 or (trees.nodes["kind"][trees.roots] == LEAF).any():
        return None
    n_inner, last_feature, is_two_way = survey(trees.nodes)
    largest = int(np.diff(trees.roots, append=n_nodes).max())
    if not is_two_way or 2 * last_feature + 1 >= UNPACKED or n_classes + largest >= ENDS:
        return None
    nodes, is_masked = np.empty(2 * n_inner, np.int64), np.zeros(last_feature + 1, np.bool_)
    packed = Packed(np.empty(n_trees + 1, np.int64), nodes, is_masked)
    pack(trees, n_classes, np.empty((largest + 1, 3), np.int64), packed)
    return packed


def predict_packed(packed: Packed, trees: Trees, class_weights: Floats, values: Floats) -> Floats:
    width = 2 * len(packed.is_masked)
    n_rows = min(len(values) or 1, LANES, MOST_CODES // width)
    votes = np.zeros((len(values), len(class_weights)))
    space = np.empty(2 * LANES + math.ceil(n_rows * width / 8) * 9, np.int64)
    mean_votes(packed, trees, class_weights, values, space, votes)
    return votes
