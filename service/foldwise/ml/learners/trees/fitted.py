"""Grown trees as a predictor, and as something to read."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from foldwise.contract.structure import AnyStructure
from foldwise.contract.structure.trees import ForestStructure, TreeNode, TreeStructure
from foldwise.errors import InvalidInput
from foldwise.ml.compiled.layout import Floats, Integers, Records
from foldwise.ml.compiled.trees.descend import LANES, add_votes
from foldwise.ml.compiled.trees.layout import LEAF, Trees
from foldwise.ml.learners.base import Fitted
from foldwise.ml.learners.trees.branches import walk
from foldwise.ml.learners.trees.measures import importances
from foldwise.ml.learners.trees.pruning import subtrees
from foldwise.ml.structure.naming import Naming


def vote(trees: Trees, values: Floats, votes: Floats) -> None:
    """Add, for each tree, the class shares in the leaf that each row reaches."""
    add_votes(trees, values, np.empty((3, LANES), np.uint32), votes)


@dataclass(frozen=True)
class FittedTrees(Fitted):
    """The mean vote of one or more trees."""

    roots: Integers
    nodes: Records
    counts: Records
    listed: NDArray[np.uint32]
    terms: Records
    class_counts: Integers  # Of the training rows.

    @property
    def trees(self) -> Trees:
        return Trees(self.roots, self.nodes, self.counts, self.listed, self.terms)

    def predict(self, values: Floats) -> Floats:
        votes = np.zeros((len(values), len(self.class_counts)))
        vote(self.trees, values, votes)
        votes /= len(self.roots)
        return votes

    def structure(self, naming: Naming) -> AnyStructure:
        by_feature = importances(self.trees, len(naming.classes), len(naming.features))
        n_leaves = int((self.nodes["kind"] == LEAF).sum())
        if len(self.roots) > 1:
            return ForestStructure(
                classes=naming.classes,
                n_trees=len(self.roots),
                n_leaves=n_leaves,
                importances=naming.importances(by_feature),
            )
        nodes = self._read_nodes(naming)
        return TreeStructure(
            classes=naming.classes,
            n_leaves=n_leaves,
            depth=max(node.depth for node in nodes),
            nodes=nodes,
            importances=naming.importances(by_feature),
        )

    def member(self, place: int) -> Fitted:
        if place >= len(self.roots):
            raise InvalidInput(
                "unknown_tree",
                f"There is no tree {place}. They run from 0 to {len(self.roots) - 1}.",
            )
        one = self.trees._replace(roots=self.roots[place : place + 1])
        whole = np.zeros(len(self.nodes), np.bool_)
        return FittedTrees(*subtrees(one, whole, len(self.class_counts)), self.class_counts)

    def _read_nodes(self, naming: Naming) -> list[TreeNode]:
        nodes: list[TreeNode] = []
        path: list[TreeNode] = []
        for index, depth, clause in walk(self.trees, 0):
            below = self.counts[self.nodes["start"][index] : self.nodes["stop"][index]]
            counts = np.bincount(below["label"], below["weight"], len(naming.classes))
            node = TreeNode(
                **dict(naming.verdict(counts.astype(np.int64))),
                id=len(nodes),
                depth=depth,
                condition=None if clause is None else naming.condition(clause),
                children=[],
            )
            if depth:
                path[depth - 1].children.append(node.id)
            path[depth:] = [node]
            nodes.append(node)
        return nodes
