from typing import Any

from elometer.cli.calls import FILES_OR_ACCOUNTS, Out, Writing, command
from elometer.cli.progress import watching
from elometer.errors import UsageError
from elometer.io import terminal
from elometer.io.outputs import STDOUT
from elometer.notes import Note, plural
from elometer.options.request import option
from elometer.play import analysis
from elometer.play.requests import AnalysisRequest
from elometer.views.annotated_pgn import annotated_pgn
from elometer.views.text.analysis import show_analysis
from elometer.views.text.screen import list_skipped, say


class AnalysisCall(Writing, AnalysisRequest):
    WORDS, WITHOUT_FLAG = ("files", "FILE..."), ("search_decided", "commentary")
    pgn: Out = option("PGN", "Write the games with evaluations and better moves, by default at depth 12; - to print.")

    @classmethod
    def arrange(cls, given: dict[str, Any]) -> None:
        if given["pgn"] is not None:
            given.update(search_decided=True, commentary=True, depth=given["depth"] or analysis.ANNOTATION_DEPTH)


@command(AnalysisCall, FILES_OR_ACCOUNTS)
def analyze(call: AnalysisCall) -> None:
    if call.pgn is not None and call.json:
        raise UsageError(Note("cli.json-or-pgn"))
    target = call.outputs(*call.files).optional(call.pgn, "annotated games")
    with watching("Analysing") as signs:
        found = analysis.analyze(call, **signs)
    terminal.warn(found.warnings)
    if target is None:
        return call.answer(found, show_analysis)
    annotator = f"elometer with {found.engine} at depth {found.depth}"
    texts = (annotated_pgn(game.game, game.written, game.moves, annotator) for game in found.games)
    target.write(text.encode(errors="replace") for text in texts)
    if target.name == STDOUT:
        terminal.warn([skipped.message for skipped in found.skipped])
    else:
        say(f"Wrote {plural(len(found.games), 'game')} to {target.name}.")
        list_skipped(found.skipped)
