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

# Plotly fills empty style elements through the CSS object model.
EMPTY_STYLE = "'sha256-47DEQpj8HBSa+/TImW+5JCeuQeRkm5NMpJWZG3hSuFU='"
CLOSED = "default-src 'none'; base-uri 'none'; form-action 'none'"
POLICY = (
    f"{CLOSED}; script-src 'self'; style-src 'self' {EMPTY_STYLE}; img-src 'self' data:; "
    "connect-src 'self'; frame-ancestors 'none'"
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
