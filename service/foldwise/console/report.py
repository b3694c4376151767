"""A job's report as one HTML file: its data, and the console's own views of it."""

import json
import posixpath
import re
import secrets
from base64 import b64encode

from foldwise.console.files import PLOTLY, STATIC, by_name, policy
from foldwise.contract.report import Report

_ENTRY = "report.js"
_STYLES = ("base.css", "views.css")
_IMPORT = re.compile(r'(?<= from ")\.[\w./-]+(?=";$)', re.MULTILINE)

_PAGE = """\
<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Foldwise report</title>
<link rel="icon" href="data:,">
<style>{style}</style>
<main><noscript>This report needs JavaScript to draw itself.</noscript></main>
<script id="report" type="application/json">{data}</script>
<script nonce="{nonce}">{plotly}</script>
<script nonce="{nonce}" type="importmap">{modules}</script>
<script nonce="{nonce}" type="module">import "{entry}";</script>
</html>
"""


def as_html(report: Report) -> str:
    """It makes no request, and its own policy would refuse one."""
    nonce = secrets.token_urlsafe()
    # A webhook's address often is its credential, and a report is for passing on.
    data = report.model_dump_json(exclude={"job": {"request": {"webhook"}}})
    has_results = report.job.status == "succeeded"
    return _PAGE.format(
        policy=policy(f"'nonce-{nonce}'") + "; img-src data:",
        nonce=nonce,
        style="".join(map(_read, _STYLES)),
        data=data.replace("<", r"\u003c"),
        plotly=by_name()[PLOTLY].read_text(encoding="utf-8") if has_results else "",
        modules=json.dumps({"imports": _modules()}),
        entry=_ENTRY,
    )


def _modules() -> dict[str, str]:
    """The entry and all that it imports, as data URLs. Those can only import by a mapped name."""
    urls: dict[str, str] = {}
    waiting = [_ENTRY]
    while waiting:
        if (name := waiting.pop()) not in urls:
            source = _with_mapped_imports(name, waiting)
            urls[name] = f"data:text/javascript;base64,{b64encode(source.encode()).decode()}"
    return urls


def _with_mapped_imports(name: str, imported: list[str]) -> str:
    def mapped(relative: re.Match[str]) -> str:
        imported.append(posixpath.normpath(posixpath.join(name, "..", relative[0])))
        return imported[-1]

    return _IMPORT.sub(mapped, _read(name))


def _read(name: str) -> str:
    return (STATIC / name).read_text(encoding="utf-8")
