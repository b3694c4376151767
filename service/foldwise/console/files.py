"""The console's files. None of them holds any data."""

import re
from base64 import b64encode
from functools import cache
from hashlib import sha256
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
_MAP_STYLE = re.compile(rb"\.textContent=`(\.maplibregl[^`]*)`")


def policy(own: str) -> str:
    """A Content-Security-Policy that admits scripts and styles from the source `own` alone."""
    return (
        f"default-src 'none'; base-uri 'none'; form-action 'none'; script-src {own}; "
        f"style-src {own} {_plotly_styles()}"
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


@cache
def _plotly_styles() -> str:
    """The hashes of the style elements that it adds: an empty one, and one for its maps."""
    styles = [b"", *_MAP_STYLE.findall(_plotly().read_bytes())]
    return " ".join(f"'sha256-{b64encode(sha256(style).digest()).decode()}'" for style in styles)
