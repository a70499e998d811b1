from elometer.cli.calls import FILES_OR_ACCOUNTS, Out, Writing, command
from elometer.cli.progress import watching
from elometer.cli.review_calls import ANNOTATED, write_annotated
from elometer.errors import UsageError
from elometer.io import terminal
from elometer.notes import Note
from elometer.options.request import option
from elometer.play import analysis
from elometer.play.requests import AnalysisRequest, ReviewRequest
from elometer.play.review.reviewing import review
from elometer.views.text.analysis import show_analysis


class AnalysisCall(Writing, AnalysisRequest):
    WORDS, WITHOUT_FLAG = ("files", "FILE..."), ("search_decided", "commentary")
    pgn: Out = option("PGN", "Write the games with the marks and lines of a review; - to print.")


@command(AnalysisCall, FILES_OR_ACCOUNTS)
def analyze(call: AnalysisCall) -> None:
    if call.pgn is not None and call.json:
        raise UsageError(Note("cli.json-or-pgn"))
    if target := call.outputs(*call.files).optional(call.pgn, ANNOTATED):
        with watching("Analysing") as signs:
            reviewed = review(call.as_a(ReviewRequest, commentary=True), every_game=True, **signs)
        terminal.warn(reviewed.warnings)
        return write_annotated(reviewed, target)
    with watching("Analysing") as signs:
        found = analysis.analyze(call, **signs)
    terminal.warn(found.warnings)
    call.answer(found, show_analysis)
