"""Foldwise cross-validates classifiers on your tables and serves their predictions."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from foldwise.ml.model import Model

__version__ = "0.1.0"


def load_model(data: bytes) -> "Model":
    """The model that `data` holds. Every pickled model calls this by name, so it never moves."""
    from foldwise.ml.model import Model

    return Model.from_bytes(data)
