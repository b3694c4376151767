"""Answers that are files."""

from typing import Any

from fastapi import Response

_MEDIA_TYPES = {
    "csv": "text/csv",
    "dot": "text/vnd.graphviz",
    "html": "text/html",
    "json": "application/json",
    "text": "text/plain",
    "parquet": "application/vnd.apache.parquet",
    "pkl": "application/octet-stream",
}
_NO_SNIFFING = {"X-Content-Type-Options": "nosniff"}


def download(data: bytes, stem: str, extension: str) -> Response:
    """`stem` is made of ids, never of a user's text."""
    headers = {"Content-Disposition": f'attachment; filename="{stem}.{extension}"', **_NO_SNIFFING}
    return Response(data, headers=headers, media_type=_MEDIA_TYPES[extension])


def inline(text: str, format: str) -> Response:
    """For a browser to show as it is, whatever users' text in it looks like."""
    return Response(text, headers=_NO_SNIFFING, media_type=_MEDIA_TYPES[format])


def downloads(*extensions: str) -> dict[int | str, dict[str, Any]]:
    """The OpenAPI entry for a route that can answer with these files."""
    file = {"schema": {"type": "string", "format": "binary"}}
    return {200: {"content": {_MEDIA_TYPES[extension]: file for extension in extensions}}}
