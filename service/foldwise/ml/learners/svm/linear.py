"""The linear kernel, whose machines are kept as weights."""

from collections.abc import Sequence

import numpy as np

from foldwise.ml.compiled.kernels.state import BIAS, GAP, REST, TOLERANCE
from foldwise.ml.compiled.layout import Floats
from foldwise.ml.kernels.functions import Kernel
from foldwise.ml.learners.svm.dual import solve_dual
from foldwise.ml.learners.svm.layout import Layout, Solution, filed_under, machine_table
from foldwise.ml.learners.svm.newton import WIDEST_SYSTEM, fit_plane
from foldwise.ml.linear import weighted_sums
from foldwise.ml.preparation.vectors import Vectors
from foldwise.ml.threads import Threads

ROWS_FOR_NEWTON = 4000
"""In the average machine. On fewer, the dual solver is quicker."""
ROWS_FOR_WIDE_NEWTON = 10_000


def solve_linear(
    layout: Layout, kernels: Sequence[Kernel], costs: Floats, threads: Threads
) -> tuple[Solution, Floats]:
    """Also the weights, (candidates, machines, dimensions).

    Newton's method takes the large machines, and those that the dual solver did not finish.
    """
    centre = layout.points.numbers.mean(axis=0)
    points = layout.points._replace(numbers=layout.points.numbers - centre)
    weights = np.zeros((len(costs), len(layout.machines), len(layout.vectoriser.features)))
    most = ROWS_FOR_NEWTON if weights.shape[2] < WIDEST_SYSTEM else ROWS_FOR_WIDE_NEWTON
    patience = 0.01 if weights.shape[2] < WIDEST_SYSTEM else 1.0
    is_hard = np.isinf(costs[0])
    if is_hard or layout.sizes.sum() <= most * len(layout.machines):
        solution = solve_dual(layout, points, kernels, costs, threads, 1.0 if is_hard else patience)
        _fill_weights(layout, points, solution.coefficients, weights)
    else:
        solution = Solution.blank(layout, len(costs))
        solution.reports[:, :, GAP] = np.inf

    def finish(task: list[int]) -> None:
        machine, candidate = task
        outputs = solution.coefficients[candidate], solution.reports[machine, candidate]
        weights[candidate, machine] = _by_newton(
            layout, points, machine, costs[candidate], *outputs
        )

    if not is_hard:
        threads.map(finish, np.argwhere(~(solution.reports[:, :, GAP] < TOLERANCE)).tolist())
    solution.reports[:, :, BIAS] -= (weights[:, :, : len(centre)] @ centre).T
    return solution, weights


def _fill_weights(layout: Layout, points: Vectors, coefficients: Floats, weights: Floats) -> None:
    first, second = layout.machines.T
    for own, filed in zip(weights, coefficients, strict=True):
        if (second == REST).any():
            own[:] = weighted_sums(points, filed[first])[:, :-1]
            continue
        for label, machines in enumerate(machine_table(layout.machines, len(filed))):
            rows, others = slice(*layout.starts[label : label + 2]), machines >= 0
            own[machines[others]] += weighted_sums(points.take(rows), filed[others, rows])[:, :-1]


def _by_newton(
    layout: Layout, points: Vectors, machine: int, cost: float, filed: Floats, report: Floats
) -> Floats:
    first, second = layout.machines[machine]
    parts = filed_under(layout.starts, first, second)
    members = np.concatenate([np.arange(rows.start, rows.stop) for _, rows in parts])
    signs = np.where(
        (members >= layout.starts[first]) & (members < layout.starts[first + 1]), 1.0, -1.0
    )
    own = points if len(members) == layout.starts[-1] else points.take(members)
    plane = fit_plane(own, signs, cost * layout.weights[members])
    for label, rows in parts:
        filed[label, rows] = plane.coefficients[(members >= rows.start) & (members < rows.stop)]
    squared_norm = plane.weights[:-1] @ plane.weights[:-1]
    objective = np.abs(plane.coefficients).sum() - squared_norm / 2
    report[:] = plane.weights[-1], objective, squared_norm, plane.gap
    return plane.weights[:-1]
