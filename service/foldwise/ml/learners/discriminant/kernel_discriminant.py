"""Fisher's discriminant in a kernel's feature space, which for more classes is kernel LDA."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from foldwise.contract.projection import FisherParams
from foldwise.errors import InvalidInput
from foldwise.ml.compiled.layout import Floats, Integers
from foldwise.ml.kernels.cloud import Cloud, make_cloud
from foldwise.ml.kernels.embedding import EXACT_SIZE, draw_points, embed
from foldwise.ml.kernels.expansion import Expansion
from foldwise.ml.kernels.fisher import Discriminants, find_discriminants
from foldwise.ml.learners.base import Learner, Params, Shape
from foldwise.ml.learners.discriminant.fitted import DiscriminantScores
from foldwise.ml.learners.discriminant.sharpness import fit_sharpness
from foldwise.ml.learners.log_odds import scored_classes, to_probabilities
from foldwise.ml.preparation.features import Sample
from foldwise.ml.seeds import derive_seed
from foldwise.ml.threads import Threads

MOST_WEIGHTS = 50_000_000
_SCORES_AT_ONCE = 2**23


class KernelDiscriminantParams(FisherParams, Params):
    pass


class KernelDiscriminant(Learner[KernelDiscriminantParams]):
    """Finds the directions that best part the classes. With the linear kernel it is LDA."""

    name = "kernel_discriminant"
    params = KernelDiscriminantParams
    fitted = DiscriminantScores
    default_grid = {"regularization": [0.003, 0.03, 0.3, 3, 30], "gamma_factor": [0.25, 1, 4]}
    shared_params = frozenset({"regularization"})
    tolerance = 1e-5

    def fit(
        self, train: Sample, params: KernelDiscriminantParams, seed: int, threads: Threads
    ) -> DiscriminantScores:
        return next(_fit_together(train, [params], seed, threads))

    def predict_grid(
        self,
        train: Sample,
        values: Floats,
        grid: Sequence[KernelDiscriminantParams],
        seed: int,
        threads: Threads,
    ) -> Iterator[tuple[int, Floats]]:
        models = enumerate(_fit_together(train, grid, seed, threads))
        count = max(1, _SCORES_AT_ONCE // (max(len(values), EXACT_SIZE) * train.n_classes))
        # The models have the same anchors, so one pass over the kernel values serves several.
        while batch := dict(itertools.islice(models, count)):
            each = [model.scores for model in batch.values()]
            joint = replace(each[0], weights=np.vstack([one.weights for one in each]))
            scores = joint.apply(values).reshape(len(each), len(each[0]), len(values))
            for (place, model), own in zip(batch.items(), scores, strict=True):
                yield place, to_probabilities(own, model.scored, model.base)

    def check(self, params: KernelDiscriminantParams, shape: Shape) -> None:
        n_weights = (shape.n_numeric + sum(shape.n_categories)) * len(shape.class_counts)
        if params.kernel == "linear" and n_weights > MOST_WEIGHTS:
            raise InvalidInput(
                "model_too_large",
                f"A linear discriminant would have {n_weights:,} coefficients, one for each class "
                f"and each number or category, and can have {MOST_WEIGHTS:,}. `exclude` the "
                "columns with the most categories, or use another `kernel`.",
            )


def _fit_together(
    train: Sample, grid: Sequence[KernelDiscriminantParams], seed: int, threads: Threads
) -> Iterator[DiscriminantScores]:
    """The candidates differ in their regularization alone."""
    cloud = make_cloud(train, grid[0], is_supervised=True)
    space = embed(cloud, grid[0].landmarks, seed, threads, train.notes)
    scored, base, _ = scored_classes(train)
    chosen, shares = np.arange(0), np.empty(0)
    if not cloud.is_linear:
        chosen, shares = draw_points(cloud, EXACT_SIZE, derive_seed(seed, 0))
    for found in find_discriminants(space, [one.regularization for one in grid], chosen):
        scores = (
            _by_gaussians(found, cloud)
            if cloud.is_linear
            else _by_left_out(found, cloud, chosen, shares)
        )
        if len(scored) < len(scores):  # Of two classes, or one, the first stays at 0.
            scores = replace(scores, weights=scores.weights[1:] - scores.weights[0])
        is_approximate = np.array(space.n_landmarks is not None)
        yield DiscriminantScores(
            scores, scored, base, cloud.priors, found.ratios, found.centres, is_approximate
        )


def _by_gaussians(found: Discriminants, cloud: Cloud) -> Expansion:
    """Bayes' rule for classes with one covariance, which is LDA."""
    intercepts = np.log(cloud.priors) - np.square(found.centres).sum(axis=1) / 2
    return found.fits.mixed(found.centres @ found.rotation.T, intercepts)


def _by_left_out(found: Discriminants, cloud: Cloud, chosen: Integers, shares: Floats) -> Expansion:
    """A kernel packs its own training rows tightly, so Gaussians there would be far too sure."""
    roots, base = np.sqrt(cloud.priors), np.log(cloud.priors)
    weights = shares / shares.mean()
    factor, shifts = fit_sharpness(found.left_out * roots, base, cloud.labels[chosen], weights)
    return found.fits.mixed(np.diag(factor * roots), base + shifts)
