"""How good a split is.

Each criterion is written as a purity, up to a constant: minus a set's impurity times its size.
A split's gain is then the purity of its sides less that of the node.
"""

import numpy as np

from foldwise.ml.compiled.jit import step
from foldwise.ml.compiled.layout import Growth, Node, Tally

GINI, ENTROPY = range(2)
NO_SPLIT = -np.inf


@step
def node_purity(n_slots: int, size: int, growth: Growth, tally: Tally) -> float:
    """The purity of a node before it is split; 0 if it has one class."""
    terms = 0.0
    for slot in range(n_slots):
        total = tally.total[slot]
        terms += total * total if growth.criterion == GINI else growth.x_log_x[np.uint64(total)]
    if growth.criterion == GINI:
        return terms / size - size
    return terms - float(growth.x_log_x[np.uint64(size)])


@step
def split_gain(n_left: int, node: Node, growth: Growth, tally: Tally) -> float:
    """The gain from sending `tally.left` one way and the rest the other, if that is allowed."""
    n_right = node.size - n_left
    if growth.criterion == GINI:
        purity = _gini_purity(n_left, n_right, node.n_slots, tally)
    else:
        purity = _entropy_purity(n_left, n_right, node.n_slots, growth, tally)
    return purity - node.purity if min(n_left, n_right) >= growth.min_leaf else NO_SPLIT


@step
def _gini_purity(n_left: int, n_right: int, n_slots: int, tally: Tally) -> float:
    left_squares = right_squares = 0
    for slot in range(n_slots):
        left = tally.left[slot]
        right = tally.total[slot] - left
        left_squares += left * left
        right_squares += right * right
    both = float(left_squares) * n_right + float(right_squares) * n_left
    return both / (n_left * n_right) - (n_left + n_right)


@step
def _entropy_purity(n_left: int, n_right: int, n_slots: int, growth: Growth, tally: Tally) -> float:
    x_log_x = growth.x_log_x
    terms = 0.0
    for slot in range(n_slots):
        left = tally.left[slot]
        terms += x_log_x[np.uint64(left)] + x_log_x[np.uint64(tally.total[slot] - left)]
    return terms - float(x_log_x[np.uint64(n_left)] + x_log_x[np.uint64(n_right)])
