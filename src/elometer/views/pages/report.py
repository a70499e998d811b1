"""The report: one file that holds its own styles, scripts and libraries, and may load nothing."""

import base64
import hashlib
import os
import re
from importlib.resources import files

from elometer import __version__
from elometer.notes import Wording, plural
from elometer.play.insights.breakdowns import WAYS
from elometer.play.insights.results import Insights
from elometer.views import insight_words
from elometer.views.json_text import to_json
from elometer.views.pages.rendering import render
from elometer.views.pages.report_data import page_data

_EXPORT = r"export\{(\w+) as Chessground.*"  # a module inside a page cannot be imported


def report_html(found: Insights, prepare: bool = False) -> bytes:
    """With `prepare`, the advice is for the player's opponent. No folder is named, as the page is for sharing."""
    say = _WithoutFolders()
    board = re.sub(_EXPORT, r"globalThis.Chessground=\1", _static("vendor/chessground.min.js"))
    libraries = "\n;".join(map(_static, ("vendor/d3.min.js", "vendor/plot.umd.min.js", "chart.js")))
    ours = "\n".join(map(_static, ("report-charts.js", "report-games.js", "report.js")))
    scripts = [("text/javascript", libraries), ("module", board), ("module", ours)]
    hashes = (base64.b64encode(hashlib.sha256(text.encode()).digest()).decode() for _, text in scripts)
    styles = ("vendor/chessground.base.css", "vendor/chessground.cburnett.css", "base.css", "report.css")
    return render(
        "report.html",
        found=found,
        prepare=prepare,
        ways=WAYS,
        words=insight_words,
        plural=plural,
        version=__version__,
        left_out=[say(skipped.message) for skipped in found.skipped],
        warnings=list(map(say, found.warnings)),
        data=to_json(page_data(found)).replace("<", "\\u003c"),
        style="\n".join(map(_static, styles)),
        scripts=scripts,
        allowed=" ".join(f"'sha256-{digest}'" for digest in hashes),
        licences=[_static(f"vendor/{name}.LICENSE") for name in ("d3", "plot")],
    )


class _WithoutFolders(Wording):
    def path(self, path: str) -> str:
        return os.path.basename(path)


def _static(name: str) -> str:
    return files("elometer.views.pages").joinpath("static", *name.split("/")).read_text("utf-8")
