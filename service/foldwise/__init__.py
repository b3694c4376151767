"""Foldwise cross-validates classifiers on your tables and serves their predictions."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from foldwise.client import Client
    from foldwise.ml.model import Model

__all__ = ["Client", "load_model"]
__version__ = "0.1.0"


def load_model(data: bytes) -> Model:
    """The model that `data` holds. Every pickled model calls this by name, so it never moves."""
    from foldwise.ml.model import Model

    return Model.from_bytes(data)


if not TYPE_CHECKING:  # A type checker would take it to mean that every name exists.

    def __getattr__(name: str) -> object:
        """Workers and pickles import this package too, and have no use for httpx."""
        if name != "Client":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from foldwise.client import Client

        return Client
