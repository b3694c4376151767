"""Penalised multinomial logistic regression."""

from collections.abc import Iterator, Sequence

from pydantic import Field

from foldwise.contract.results import Finding
from foldwise.errors import InvalidInput
from foldwise.ml.compiled.layout import Floats
from foldwise.ml.findings.solvers import not_converged
from foldwise.ml.learners.base import Learner, Params, Shape
from foldwise.ml.learners.log_odds import scored_classes
from foldwise.ml.learners.logistic.fitted import LinearScores
from foldwise.ml.learners.logistic.loss import LogLoss
from foldwise.ml.learners.logistic.solver import Penalty, minimise
from foldwise.ml.preparation.features import Sample
from foldwise.ml.preparation.vectors import fit_vectoriser
from foldwise.ml.threads import Threads

MOST_WEIGHTS = 5_000_000
"""The solver keeps some 30 numbers for each, which comes to over a gigabyte."""


class LogisticRegressionParams(Params):
    C: float = Field(
        default=1.0,
        ge=1e-12,
        le=1e12,
        description="The inverse strength of the penalty. Smaller gives smaller coefficients.",
    )
    l1_ratio: float = Field(
        default=0.0,
        ge=0,
        le=1,
        description="The penalty's mix: 0 is ridge, and 1 is lasso, which drops columns.",
    )
    max_iterations: int = Field(
        default=1000, ge=1, le=1_000_000, description="The most steps that the solver takes."
    )


class LogisticRegression(Learner[LogisticRegressionParams]):
    """A weighted sum of the columns for each class. Fast, readable, and often well calibrated."""

    name = "logistic_regression"
    params = LogisticRegressionParams
    fitted = LinearScores
    default_grid = {"C": [0.001, 0.01, 0.1, 1, 10, 100]}
    shared_params = frozenset({"C"})
    tolerance = 0.01
    selects_features = True

    def fit(
        self, train: Sample, params: LogisticRegressionParams, seed: int, threads: Threads
    ) -> LinearScores:
        return next(_fit_in_turn(train, [params]))

    def predict_grid(
        self,
        train: Sample,
        values: Floats,
        grid: Sequence[LogisticRegressionParams],
        seed: int,
        threads: Threads,
    ) -> Iterator[tuple[int, Floats]]:
        places = sorted(range(len(grid)), key=lambda place: grid[place].C)
        models = _fit_in_turn(train, [grid[place] for place in places])
        for place, model in zip(places, models, strict=True):
            yield place, model.predict(values)

    def check(self, params: LogisticRegressionParams, shape: Shape) -> None:
        n_dimensions, n_classes = shape.n_numeric + sum(shape.n_categories), len(shape.class_counts)
        if n_classes > 2 and n_dimensions * n_classes > MOST_WEIGHTS:
            raise InvalidInput(
                "model_too_large",
                f"{n_dimensions:,} numbers and categories for each of {n_classes:,} classes is "
                f"more than the {MOST_WEIGHTS:,} coefficients that logistic regression can fit. "
                "`exclude` the columns with the most categories, or use `random_forest`.",
            )


def _fit_in_turn(train: Sample, path: Sequence[LogisticRegressionParams]) -> Iterator[LinearScores]:
    """Each fit starts from the weights of the one before."""
    vectoriser, points = fit_vectoriser(train, scale=True)
    scored, base, labels = scored_classes(train)
    loss = LogLoss(points, labels, train.row_weights)
    weights = loss.start()
    for params in path:
        if len(scored):
            penalty = Penalty(params.l1_ratio / params.C, (1 - params.l1_ratio) / params.C)
            weights, converged = minimise(loss, penalty, weights, params.max_iterations)
            if not converged:
                train.notes.add(_stopped_early(params))
        yield LinearScores(vectoriser, weights, scored, base)


def _stopped_early(params: LogisticRegressionParams) -> Finding:
    return not_converged(
        f"Logistic regression with C = {params.C:g} had not converged after "
        f"{params.max_iterations:,} steps, so its coefficients are approximate. Lower `C`, or "
        "raise `max_iterations`."
    )
