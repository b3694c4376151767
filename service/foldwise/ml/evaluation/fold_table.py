"""One procedure's scores in a job, and which of them can be trusted."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from foldwise.contract.evaluation import InTimeOrder
from foldwise.contract.results import MetricName
from foldwise.ml.compiled.evaluation.scoring import LARGEST_LOSS, loss_of_a_miss
from foldwise.ml.compiled.layout import Floats
from foldwise.ml.evaluation.assessment import FoldResult
from foldwise.ml.evaluation.evidence import Evidence, weigh_evidence
from foldwise.ml.evaluation.fold_cards import ByMetric, FoldCards, Scores, mean_scores
from foldwise.ml.evaluation.intervals import intervals
from foldwise.ml.evaluation.jackknife import block_parts
from foldwise.ml.evaluation.metrics import AREAS, compute_metrics, stack
from foldwise.ml.evaluation.problem import Problem
from foldwise.ml.evaluation.scorecard import score_constant

MOVED_BY_TIPPING: tuple[MetricName, ...] = ("accuracy", "f1_weighted", "precision", "recall")
"""A leaf tips where both answers cost the same, so the cost stays put while these move."""

FEW_TO_RANK = 20
FEW_TO_TRAIN = 10


class FoldTable:
    """One procedure's test, training and baseline metrics in a job.

    A model that is given is judged as it is, so the luck of its training rows does not count.
    """

    def __init__(
        self, problem: Problem, folds: Sequence[FoldResult], model_is_given: bool = False
    ) -> None:
        self.problem, self.folds, self._model_is_given = problem, folds, model_is_given
        self.test = FoldCards(stack([fold.test for fold in folds]), problem.decision)
        self.train = compute_metrics(stack([fold.train for fold in folds]), problem.decision)

    @cached_property
    def evidence(self) -> Evidence:
        actual = self.test.total.actual
        return weigh_evidence(self.problem, self.folds, actual, self._model_is_given)

    @cached_property
    def by_block(self) -> ByMetric | None:
        """In a single split, what stands for the metrics of each fold."""
        return block_parts(self.folds[0].tested, self.evidence.blocks, self.problem.decision)

    @cached_property
    def miss_loss(self) -> float:
        """The log loss of an error that no test row showed."""
        if tested := self.folds[0].tested:
            return loss_of_a_miss(tested.probabilities)
        return max(fold.miss_loss for fold in self.folds)

    def stretch(self, metric: MetricName) -> int:
        """The factor on its margins: 2 where costs decide on leaves, which tip all at once."""
        is_tipped = self.problem.decision.costs is not None and not self._model_is_given
        return 1 + (is_tipped and metric in MOVED_BY_TIPPING and self.miss_loss >= LARGEST_LOSS)

    def shows_luck_of(self, metric: MetricName) -> bool:
        """Whether the test rows can tell how far a metric may be off."""
        is_timed = metric == "log_loss" and isinstance(self.problem.method, InTimeOrder)
        if is_timed and self.folds[0].train_counts.min() < FEW_TO_TRAIN:
            return False  # Now and then, the loss of so small a first fold dwarfs all the others.
        if len(self.folds) > 1 or self._model_is_given or self.miss_loss < LARGEST_LOSS:
            return True
        if self.problem.leaves_one_out:
            return metric != "average_precision" or int(self.evidence.units.min()) >= FEW_TO_RANK
        # Which leaves are pure, or tip, is the luck of one fit, and says nothing of the next.
        return metric != "log_loss" and self.stretch(metric) == 1

    def test_value(self, metric: MetricName) -> float | None:
        """That of `test_scores`, without the others."""
        return None if metric in self._withheld else self.test.value(metric)

    def test_scores(self) -> Scores:
        scores = self._as_reported(self.test.scores())
        scores |= {name: scores[name].model_copy(update={"value": None}) for name in self._withheld}
        values = {name: one.value for name, one in scores.items() if one.value is not None}
        for name, (ci, method) in intervals(self, values).items():
            scores[name] = scores[name].model_copy(update={"ci": ci, "ci_method": method})
        return scores

    @property
    def _withheld(self) -> Sequence[MetricName]:
        if self._model_is_given or not self.problem.leaves_one_out:
            return ()
        return AREAS if is_held_out_bias(self.test.value("roc_auc")) else ()

    def train_scores(self) -> Scores:
        return mean_scores(self.train)

    @cached_property
    def baseline(self) -> FoldCards:
        """Answering each fold's training shares, or with costs, the cheapest constant."""
        actual, decision = self.test.cards.actual, self.problem.decision
        return FoldCards(score_constant(actual, self.training_shares(), decision), decision)

    def training_shares(self) -> Floats:
        """(folds, classes)"""
        counts = np.array([fold.train_counts for fold in self.folds])
        return np.asarray(counts / counts.sum(axis=1, keepdims=True))

    def baseline_scores(self) -> Scores:
        scores = self._as_reported(self.baseline.scores())
        if not self.test.is_whole.any():  # A constant answer ranks nothing, whatever the folds.
            scores["roc_auc"] = scores["roc_auc"].model_copy(update={"value": 0.5})
        return scores

    def _as_reported(self, scores: Scores) -> Scores:
        if not self.problem.leaves_one_out:
            return scores
        pooled = {"basis": "pooled", "n_folds": len(self.problem.splits)}
        return {name: score.model_copy(update=pooled) for name, score in scores.items()}


def is_held_out_bias(roc_auc: float | None) -> bool:
    """Whether a leave-one-out AUC says more about the method than about the model.

    Leaving a row out makes its own class look rarer, so a model that has learned little ranks
    the rows backwards: the class shares alone score 0.
    """
    return roc_auc is not None and roc_auc < 0.5
