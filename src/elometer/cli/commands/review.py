from typing import Annotated

from elometer.cli.calls import FILES_OR_ACCOUNTS, Out, Writing, command
from elometer.cli.progress import watching
from elometer.cli.review_calls import ANNOTATED, tell_written, write_annotated
from elometer.errors import UsageError
from elometer.io import terminal
from elometer.notes import Note
from elometer.options.request import Reader, option
from elometer.play.requests import ReviewRequest
from elometer.play.review import reviewing
from elometer.views.pages.report import review_html
from elometer.views.text.review import show_review


class ReviewCall(Writing, ReviewRequest):
    WORDS, WITHOUT_FLAG = ("files", "FILE..."), ("commentary",)
    pgn: Out = option("PGN", "Write the games with marks, sentences and lines; - to print.")
    output: Annotated[str | None, Reader(str, "OUT.html")] = option(
        "Page", "Write a page with a board.", flags=["-o", "--output"]
    )

    def check(self) -> None:
        super().check()
        if self.json + (self.pgn is not None) + (self.output is not None) > 1:
            raise UsageError(Note("cli.one-form"))


@command(ReviewCall, f"{FILES_OR_ACCOUNTS} Its latest game is then reviewed. So can a Lichess game's address.")
def review(call: ReviewCall) -> None:
    outputs = call.outputs(*call.files)
    annotated, page = outputs.optional(call.pgn, ANNOTATED), outputs.optional(call.output, "a review")
    with watching("Reviewing") as signs:
        found = reviewing.review(call.as_a(ReviewRequest, commentary=bool(annotated)), **signs)
    terminal.warn(found.warnings)
    if annotated:
        write_annotated(found, annotated)
    elif page:
        page.write(review_html(found))
        tell_written(found, page)
    else:
        call.answer(found, show_review)
