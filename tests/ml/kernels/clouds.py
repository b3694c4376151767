"""Small tables with a known shape, and the kernel methods on arrays."""

import numpy as np
import polars as pl
from pydantic import TypeAdapter

from foldwise.contract.mapping import ClusterJob
from foldwise.contract.projection import Projection
from foldwise.ml.kernels.kmeans import find_clusters
from foldwise.ml.kernels.projection import fit_projection
from foldwise.ml.threads import ONE_THREAD

KERNELS = [
    "linear",
    "polynomial",
    "rbf",
    "sigmoid",
    "exponential",
    "laplacian",
    "rational_quadratic",
]


def blobs(n_rows=150, n_classes=3, width=4, apart=1.5, seed=0):
    """Correlated columns in unlike units, and classes of unlike sizes."""
    random = np.random.default_rng(seed)
    shares = np.arange(1.0, n_classes + 1)
    labels = random.choice(n_classes, n_rows, p=shares / shares.sum())
    centres = apart * random.normal(size=(n_classes, width))
    mix = np.diag(np.linspace(1, 3, width)) + 0.3 * random.normal(size=(width, width))
    return (centres[labels] + random.normal(size=(n_rows, width))) @ mix + 5, labels


def rings(n_rows=300, seed=0):
    """One class inside the other, which no line parts."""
    random = np.random.default_rng(seed)
    labels, angles = np.arange(n_rows) % 2, random.uniform(0, 2 * np.pi, n_rows)
    radii = 0.3 + 2.7 * labels + random.normal(0, 0.1, n_rows)
    return np.c_[np.cos(angles), np.sin(angles)] * radii[:, None], labels


def standardised(values):
    return (values - values.mean(axis=0)) / values.std(axis=0)


def as_table(values, labels):
    return pl.DataFrame({f"x{at}": column for at, column in enumerate(values.T)} | {"y": labels})


def project(train, method="kernel_pca", threads=ONE_THREAD, **fields):
    asked = TypeAdapter(Projection).validate_python({"method": method, **fields})
    return fit_projection(train, asked, 0, threads)


def cluster(train, threads=ONE_THREAD, **fields):
    return find_clusters(train, ClusterJob(kind="cluster", dataset_id="", **fields), threads)


def noted(train):
    return [finding.code for finding in train.notes.findings()]
