"""What the labelled rows themselves give reason to say, whatever the learner."""

import numpy as np

from foldwise.contract.requests import Experiment
from foldwise.contract.results import Finding
from foldwise.ml.evaluation.problem import Problem
from foldwise.ml.findings import table


def about_data(request: Experiment, problem: Problem) -> list[Finding]:
    return [*problem.findings, *_rare_classes(request, problem)]


def _rare_classes(request: Experiment, problem: Problem) -> list[Finding]:
    classes = problem.target.classes
    is_rare = problem.target.counts < 10 if problem.leaves_one_out else np.zeros(len(classes), bool)
    for split in () if problem.leaves_one_out else problem.splits:
        is_rare |= np.bincount(problem.labels[split.test], minlength=len(classes)) == 0
    rare = [classes[place] for place in np.flatnonzero(is_rare)]
    return [table.rare_class(request.target, rare)] if rare else []
