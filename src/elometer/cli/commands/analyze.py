from elometer.cli.calls import FILES_OR_ACCOUNTS, Out, Writing, command
from elometer.cli.progress import watching
from elometer.cli.review_calls import ANNOTATED, write_annotated, write_moves
from elometer.errors import UsageError
from elometer.io import terminal
from elometer.notes import Note
from elometer.options.request import option
from elometer.play import analysis
from elometer.play.requests import AnalysisRequest, ReviewRequest
from elometer.play.review.reviewing import review
from elometer.views.tables.moves import ANALYSED_MOVES, analysed_moves
from elometer.views.text.analysis import show_analysis


class AnalysisCall(Writing, AnalysisRequest):
    WORDS, WITHOUT_FLAG = ("files", "FILE..."), ("search_decided", "commentary")
    pgn: Out = option("PGN", "Write the games with the marks and lines of a review; - to print.")
    output: Out = option("Table", "Write a row for each move to OUT.csv or OUT.parquet.", flags=["-o", "--output"])

    def check(self) -> None:
        super().check()
        if self.json + (self.pgn is not None) + (self.output is not None) > 1:
            raise UsageError(Note("cli.one-form"))


@command(AnalysisCall, FILES_OR_ACCOUNTS)
def analyze(call: AnalysisCall) -> None:
    outputs = call.outputs(*call.files)
    if table := outputs.optional(call.output, "a table of analysed moves"):
        return write_moves(table, ANALYSED_MOVES, analysed_moves, lambda: _run(call))
    if target := outputs.optional(call.pgn, ANNOTATED):
        with watching("Analysing") as signs:
            reviewed = review(call.as_a(ReviewRequest, commentary=True), every_game=True, **signs)
        terminal.warn(reviewed.warnings)
        return write_annotated(reviewed, target)
    call.answer(_run(call), show_analysis)


def _run(call: AnalysisCall) -> analysis.Analysis:
    with watching("Analysing") as signs:
        found = analysis.analyze(call, **signs)
    terminal.warn(found.warnings)
    return found
