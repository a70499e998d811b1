"""What `review` and `analyze --pgn` share."""

from elometer.io import terminal
from elometer.io.outputs import STDOUT, Output
from elometer.notes import plural
from elometer.play.review.reviewing import Review
from elometer.views.annotated_pgn import annotated_pgn
from elometer.views.text.screen import list_skipped, say

ANNOTATED = "annotated games"  # the kind of output


def write_annotated(found: Review, target: Output) -> None:
    annotator = f"elometer with {found.engine} at depth {found.depth}"
    target.write(annotated_pgn(game, annotator).encode(errors="replace") for game in found.games)
    tell_written(found, target)


def tell_written(found: Review, target: Output) -> None:
    if target.name == STDOUT:
        terminal.warn([skipped.message for skipped in found.skipped])
    else:
        say(f"Wrote {plural(len(found.games), 'game')} to {target.name}.")
        list_skipped(found.skipped)
