"""What must be the same on every machine, for a fold to give the same numbers on any."""

import hashlib
import sys
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

LIBRARIES = "distributed", "lightgbm", "numba", "numpy", "polars", "scikit-learn", "scipy"


@cache
def installed() -> dict[str, str]:
    return {
        "Python": f"{sys.version_info.major}.{sys.version_info.minor}",
        "Foldwise": f"{_version('foldwise')} (source {_digest()})",
        **{name: _version(name) for name in LIBRARIES},
    }


def differences(expected: dict[str, str]) -> list[str]:
    """How this machine departs from another."""
    return [
        f"{name} {own}, not {expected.get(name)}"
        for name, own in installed().items()
        if own != expected.get(name)
    ]


def _version(name: str) -> str:
    try:
        return version(name)
    except PackageNotFoundError:
        return "missing"


def _digest() -> str:
    """Two checkouts may share a version number. Their systems' line ends do not count."""
    root = Path(__file__).parents[2]
    paths = sorted(root.rglob("*.py"), key=Path.as_posix)
    source = b"".join(path.read_bytes() for path in paths).replace(b"\r\n", b"\n")
    return hashlib.sha256(source).hexdigest()[:8]
