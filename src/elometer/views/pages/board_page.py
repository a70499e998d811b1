"""A page with a board: one file that holds its own styles, scripts and libraries, and may load nothing."""

import base64
import hashlib
import re
from importlib.resources import files
from typing import Any

from elometer import __version__
from elometer.notes import plural
from elometer.views.json_text import to_json
from elometer.views.pages.rendering import render

# The web app loads the same files, in the same order.
STYLES = ("vendor/chessground.base.css", "vendor/chessground.cburnett.css", "base.css", "board.css", "report.css")
LIBRARIES = ("vendor/d3.min.js", "vendor/plot.umd.min.js")
SCRIPTS = ("dom.js", "chart.js", "board.js", "report-charts.js", "viewer.js", "openings.js", "report.js")
_EXPORT = r"export\{(\w+) as Chessground.*"  # a module inside a page cannot be imported


def board_page(title: str, body: str) -> bytes:
    board = re.sub(_EXPORT, r"globalThis.Chessground=\1", _static("vendor/chessground.min.js"))
    ours = "\n".join([*map(_static, SCRIPTS), "startReport();"])
    scripts = [("text/javascript", "\n;".join(map(_static, LIBRARIES))), ("module", board), ("module", ours)]
    hashes = (base64.b64encode(hashlib.sha256(text.encode()).digest()).decode() for _, text in scripts)
    return render(
        "board-page.html",
        title=title,
        body=body,
        style="\n".join(map(_static, STYLES)),
        scripts=scripts,
        allowed=" ".join(f"'sha256-{digest}'" for digest in hashes),
        licences=[_static(f"vendor/{name}.LICENSE") for name in ("d3", "plot")],
    )


def board_body(template: str, data: object, **values: Any) -> str:
    """What goes into such a page, or into the web app's, with the data for its scripts."""
    held = to_json(data).replace("<", "\\u003c")
    body = render(template, plural=plural, version=__version__, **values).decode()
    return f'{body}\n<script type="application/json" id="data">{held}</script>'.encode(errors="replace").decode()


def _static(name: str) -> str:
    return files("elometer.views.pages").joinpath("static", *name.split("/")).read_text("utf-8")
