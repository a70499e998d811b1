"""Games, explained."""

from elometer.engine.accuracy import chances
from elometer.play.review.reviewing import Review, ReviewedGame
from elometer.views import charts
from elometer.views import insight_words as words
from elometer.views.text.screen import footnotes, has_blocks, heading, list_skipped, say

_STYLES = {"blunder": "red", "mistake": "yellow"}


def show_review(found: Review) -> None:
    for number, reviewed in enumerate(found.games):
        (heading if number else lambda text: say(text, "bold"))(
            f"Game {reviewed.game.index}: {words.pairing(reviewed.game)}"
        )
        _show_game(reviewed)
    list_skipped(found.skipped)
    footnotes([f"{words.review_guide(found)} -o OUT.html writes a page on which the lines can be played through."])


def _show_game(reviewed: ReviewedGame) -> None:
    if opening := reviewed.opening:
        say(opening["text"])
    for line in words.sides(reviewed):
        say(line, indent=2)
    if len(reviewed.scores) > 2:
        say()
        numbers = (
            reviewed.game.board().fullmove_number,
            reviewed.game.board(len(reviewed.game.moves) - 1).fullmove_number,
        )
        print(
            *charts.evaluation_in_text([chances(score.cp) for score in reviewed.scores], numbers, has_blocks()),
            sep="\n",
        )
    if reviewed.turning_points:
        heading("Turning points")
    for move in reviewed.turning_points:
        say(f"{words.marked(move):<14} {words.turn(move)}", indent=2)
    if explained := [move for move in reviewed.moves if move.text]:
        heading("Move by move")
    for move in explained:
        say(f"{words.marked(move)}  {move.text}", _STYLES.get(move.label or ""), indent=2)
