"""What `review` and `analyze` share."""

from collections.abc import Callable, Iterable
from typing import Any

from elometer.io import terminal
from elometer.io.outputs import STDOUT, Output
from elometer.notes import plural
from elometer.play.analysis import Analysis
from elometer.play.review.reviewing import Review
from elometer.views.annotated_pgn import annotated_pgn
from elometer.views.tables.files import table_file
from elometer.views.tables.layout import Layout
from elometer.views.text.screen import list_skipped, say

ANNOTATED = "annotated games"  # the kind of output


def write_annotated(found: Review, target: Output) -> None:
    annotator = f"elometer with {found.engine} at depth {found.depth}"
    target.write(annotated_pgn(game, annotator).encode(errors="replace") for game in found.games)
    tell_written(found, target)


def write_moves(
    target: Output, layout: Layout, moves_of: Callable[[Any], Iterable[object]], run: Callable[[], Analysis | Review]
) -> None:
    with table_file(target, layout) as table:
        found = run()
        count = table.add(layout.row(move) for game in found.games for move in moves_of(game))
    say(f"Wrote {plural(count, 'move')} of {plural(len(found.games), 'game')} to {target.name}.")
    list_skipped(found.skipped)


def tell_written(found: Review, target: Output) -> None:
    if target.name == STDOUT:
        terminal.warn([skipped.message for skipped in found.skipped])
    else:
        say(f"Wrote {plural(len(found.games), 'game')} to {target.name}.")
        list_skipped(found.skipped)
