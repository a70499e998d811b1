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

_EXPORT = r"export\{(\w+) as Chessground.*"  # a module inside a page cannot be imported


def board_page(template: str, data: object, **values: Any) -> bytes:
    board = re.sub(_EXPORT, r"globalThis.Chessground=\1", _static("vendor/chessground.min.js"))
    libraries = "\n;".join(map(_static, ("vendor/d3.min.js", "vendor/plot.umd.min.js", "chart.js")))
    ours = "\n".join(map(_static, ("report-charts.js", "report-games.js", "report.js")))
    scripts = [("text/javascript", libraries), ("module", board), ("module", ours)]
    hashes = (base64.b64encode(hashlib.sha256(text.encode()).digest()).decode() for _, text in scripts)
    styles = ("vendor/chessground.base.css", "vendor/chessground.cburnett.css", "base.css", "report.css")
    return render(
        template,
        plural=plural,
        version=__version__,
        data=to_json(data).replace("<", "\\u003c"),
        style="\n".join(map(_static, styles)),
        scripts=scripts,
        allowed=" ".join(f"'sha256-{digest}'" for digest in hashes),
        licences=[_static(f"vendor/{name}.LICENSE") for name in ("d3", "plot")],
        **values,
    )


def _static(name: str) -> str:
    return files("elometer.views.pages").joinpath("static", *name.split("/")).read_text("utf-8")
