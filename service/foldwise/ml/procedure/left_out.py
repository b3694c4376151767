"""Leave-one-out without a fit for each row, for the learners that can."""

import numpy as np

from foldwise.ml.evaluation.problem import Problem
from foldwise.ml.evaluation.scorecard import Tested
from foldwise.ml.procedure.recipe import Recipe


def answer_left_out(recipe: Recipe, problem: Problem) -> tuple[list[Tested], list[int]]:
    """Each candidate's answers for the rows that are left out alone, and the folds still to fit.

    There are no answers unless every candidate has them.
    """
    folds = list(range(len(problem.splits)))
    if not (problem.leaves_one_out and recipe.is_plain):
        return [], folds
    alone = np.array([split.test[0] for split in problem.splits if len(split.test) == 1], np.int64)
    train, answers = problem.sample(np.arange(problem.n_trainable)), []
    for params in recipe.grid if len(alone) else ():
        if (probabilities := recipe.learner.predict_left_out(train, params)) is None:
            return [], folds
        own = probabilities[alone]
        answers.append(Tested(alone, problem.labels[alone], recipe.decision.decide(own), own))
    return answers, [index for index in folds if len(problem.splits[index].test) > 1]
