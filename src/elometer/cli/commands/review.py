from elometer.cli.calls import FILES_OR_ACCOUNTS, Out, Writing, command
from elometer.cli.progress import watching
from elometer.cli.review_calls import ANNOTATED, tell_written, write_annotated, write_moves
from elometer.errors import UsageError
from elometer.io import terminal
from elometer.notes import Note
from elometer.options.request import option
from elometer.play.requests import ReviewRequest
from elometer.play.review import reviewing
from elometer.views.pages.report import review_html
from elometer.views.tables.files import is_table
from elometer.views.tables.moves import REVIEWED_MOVES, reviewed_moves
from elometer.views.text.review import show_review


class ReviewCall(Writing, ReviewRequest):
    WORDS, WITHOUT_FLAG = ("files", "FILE..."), ("commentary",)
    pgn: Out = option("PGN", "Write the games with marks, sentences and lines; - to print.")
    output: Out = option(
        "Page or table",
        "Write a page with a board to OUT.html, or a row for each move to OUT.csv or OUT.parquet.",
        flags=["-o", "--output"],
    )

    def check(self) -> None:
        super().check()
        if self.json + (self.pgn is not None) + (self.output is not None) > 1:
            raise UsageError(Note("cli.one-form"))


@command(ReviewCall, f"{FILES_OR_ACCOUNTS} Its latest game is then reviewed. So can a Lichess game's address.")
def review(call: ReviewCall) -> None:
    outputs = call.outputs(*call.files)
    if call.output and is_table(call.output):
        table = outputs.claim(call.output, "a table of reviewed moves")
        return write_moves(table, REVIEWED_MOVES, reviewed_moves, lambda: _run(call))
    annotated, page = outputs.optional(call.pgn, ANNOTATED), outputs.optional(call.output, "a review")
    found = _run(call)
    if annotated:
        write_annotated(found, annotated)
    elif page:
        page.write(review_html(found))
        tell_written(found, page)
    else:
        call.answer(found, show_review)


def _run(call: ReviewCall) -> reviewing.Review:
    with watching("Reviewing") as signs:
        found = reviewing.review(call.as_a(ReviewRequest, commentary=call.pgn is not None), **signs)
    terminal.warn(found.warnings)
    return found
