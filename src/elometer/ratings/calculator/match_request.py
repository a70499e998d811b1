"""A team match, as it is asked for."""

from collections.abc import Iterator, Sequence
from typing import Annotated, Any

from elometer.options.request import REQUIRED, list_of, option
from elometer.ratings.calculator.team_match import Board, Match, play, read_board
from elometer.ratings.requests import FIDE_OR_ELO, WithK


def _boards(given: tuple[Any, ...]) -> Iterator[Board]:
    for item in given:
        yield from [item] if isinstance(item, Board) else map(read_board, filter(str.strip, str(item).splitlines()))


class MatchRequest(WithK):
    """A team match, board by board, as `elometer match`."""

    boards: Annotated[Sequence[Board], list_of(_boards, "BOARD")] = option(
        "Boards",
        "Each is HOME-AWAY:RESULT, as in 2100-2050:1 or Ann=2100/40+1900-unrated. A forfeit is +/-, -/+ or -/-.",
        REQUIRED,
    )
    system: Annotated[str, FIDE_OR_ELO] = option("System", default="elo")


def rate_match(request: MatchRequest) -> Match:
    return play(request.boards, request.rules())
