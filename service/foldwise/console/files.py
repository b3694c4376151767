"""The console's files. None of them holds any data."""

from importlib.util import find_spec
from pathlib import Path

STATIC = Path(__file__).parent / "static"
PLOTLY = "plotly.js"

MEDIA_TYPES = {
    ".css": "text/css",
    ".html": "text/html",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}


def policy(scripts: str) -> str:
    """A Content-Security-Policy that admits scripts from this source alone, and no other host.

    Plotly writes styles inline. They can run nothing, and have nowhere to send anything.
    """
    return (
        f"default-src 'none'; base-uri 'none'; form-action 'none'; script-src {scripts}; "
        "style-src 'self' 'unsafe-inline'"
    )


def by_name() -> dict[str, Path]:
    own = (path for path in STATIC.rglob("*") if path.suffix in MEDIA_TYPES)
    return {path.relative_to(STATIC).as_posix(): path for path in own} | {PLOTLY: _plotly()}


def _plotly() -> Path:
    """Only the package's script is used, so it is never imported."""
    spec = find_spec("plotly")
    assert spec is not None
    assert spec.origin is not None
    return Path(spec.origin).parent / "package_data" / "plotly.min.js"
