"""One class's rows as Gaussian components, found by scikit-learn."""

import threading
import warnings
from typing import Literal, NamedTuple

import numpy as np

from foldwise.ml.compiled.layout import Floats

Covariance = Literal["full", "diagonal", "spherical"]

TOLERANCE = 0.01
"""EM stops when a step raises the mean log-likelihood by less. Scores do not gain from more."""

_FILTERS = threading.Lock()
_UNCONVERGED = "Best performing initialization did not converge"


class Clusters(NamedTuple):
    memberships: Floats  # (rows, components)
    weights: Floats
    means: Floats  # (components, numbers)
    covariances: Floats  # (components, numbers, numbers), or only their diagonals.
    converged: bool


def find_clusters(
    points: Floats, count: int, covariance: Covariance, ridge: float, max_iterations: int, seed: int
) -> Clusters:
    """From (rows, numbers), of which at least `count` rows differ."""
    from sklearn.mixture import GaussianMixture

    _silence_unconverged()
    mixture = GaussianMixture(
        count,
        covariance_type="diag" if covariance == "diagonal" else covariance,
        reg_covar=ridge,
        tol=TOLERANCE,
        # One component is complete once it has all the rows. k-means would start OpenMP threads.
        max_iter=max_iterations if count > 1 else 0,
        init_params="k-means++" if count > 1 else "random",
        random_state=seed,
    )
    mixture.fit(points if len(points) > 1 else points.repeat(2, axis=0))
    covariances = mixture.covariances_
    if covariance == "spherical":
        covariances = covariances[:, None].repeat(points.shape[1], axis=1)
    memberships = mixture.predict_proba(points) if count > 1 else np.ones((len(points), 1))
    converged = count == 1 or mixture.converged_
    return Clusters(memberships, mixture.weights_, mixture.means_, covariances, converged)


def _silence_unconverged() -> None:
    # For good, since `catch_warnings` is not thread-safe. The learner makes a finding of it.
    with _FILTERS:
        patterns = [getattr(entry[1], "pattern", None) for entry in warnings.filters]
        if _UNCONVERGED not in patterns:
            warnings.filterwarnings("ignore", _UNCONVERGED, module=r"sklearn\.")
