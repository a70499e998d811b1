"""Gives each loss of expected points in a game one cause. Costs are in game points."""

import re
from collections.abc import Container, Iterator
from itertools import groupby
from typing import NamedTuple

import chess

from elometer.engine.accuracy import Score, win_percent
from elometer.notes import Note
from elometer.play.insights.judged_games import JudgedGame
from elometer.play.review.explaining import ReviewedMove, in_words, numbered, standing
from elometer.play.review.motifs import is_loose, material, tactic_of
from elometer.players.player_games import TIME_TROUBLE

CAUSES = (
    *(
        "opening",
        "time-trouble",
        "mate",
        "hanging-piece",
        "fork",
        "skewer",
        "discovered-attack",
        "trapped-piece",
        "pin",
    ),
    *("missed-mate", "missed-capture", "missed-tactic", "too-fast", "material", "won-position"),
    *("pawn-endgame", "minor-piece-endgame", "rook-endgame", "queen-endgame", "development", "middlegame"),
    "resigned-early",
)
PLAYABLE_CP = -150
_FAST, _CLOCK_TO_SPARE = 1 / 3, 0.5  # of the time for an average move, and of the clock at the start
_GAVE_UP = re.compile(r"^\W*$|resign|normal|abandon", re.IGNORECASE)


class Loss(NamedTuple):
    """`ply` counts from 1. `hasty` is whether the move was made at once, with time to spare."""

    cause: str
    game: int
    ply: int
    cost: float
    text: Note
    hasty: bool = False


def losses(judged: JudgedGame, repeated: Container[tuple[int, str] | None]) -> list[Loss]:
    """`repeated` holds the choices that the player has made in several games.

    An error that stands for several moves running counts once, and no game costs more than its one point.
    """
    errors = _by_material(judged) if judged.review is None else _by_engine(judged, repeated)
    runs = groupby(enumerate(errors), lambda pair: (pair[1].cause, pair[1].ply - 2 * pair[0]))
    found = [max((loss for _, loss in run), key=lambda loss: loss.cost) for _, run in runs]
    found += _at_the_end(judged)
    total = max(1.0, sum(loss.cost for loss in found))
    return [loss._replace(cost=loss.cost / total) for loss in found]


def _by_engine(judged: JudgedGame, repeated: Container[tuple[int, str] | None]) -> Iterator[Loss]:
    for move in judged.review or ():
        if move.label and move.text and move.cost:
            is_short, is_hasty = _clock(judged, move.ply)
            cause = "opening" if judged.choice(move.ply) in repeated else "time-trouble" if is_short else None
            text = Note("plan.error", number=move.move_number, move=move.played_san, what=move.text)
            yield Loss(
                cause or _cause(judged, move, is_hasty), judged.number, move.ply, move.cost / 100, text, is_hasty
            )


def _cause(judged: JudgedGame, move: ReviewedMove, is_hasty: bool) -> str:
    if "mate" in move.allows or "mate" in move.misses:
        return "mate" if "mate" in move.allows else "missed-mate"
    if move.lost >= move.missed and (move.allows or move.at_once):
        return move.allows[0] if move.allows else "hanging-piece"
    if move.missed > move.lost and (move.misses or move.missed > 1):
        return "missed-capture" if "hanging-piece" in move.misses else "missed-tactic"
    if is_hasty and move.label != "inaccuracy":
        return "too-fast"
    if move.lost > 1 or standing(move.before) == 2:
        return "material" if move.lost > 1 else "won-position"
    phase = judged.board.phase_at(move.ply - 1)
    if phase != "endgame":
        return "material" if move.lost else "development" if phase == "opening" else "middlegame"
    board = judged.game.board(move.ply - 1)
    men = {"queen": board.queens, "rook": board.rooks, "minor-piece": board.knights | board.bishops}
    return f"{next(filter(men.get, men), 'pawn')}-endgame"


def _by_material(judged: JudgedGame) -> Iterator[Loss]:
    """Without an engine: the pieces that the opponent did take, and that were not won back."""
    leads = [lead if judged.white else -lead for lead in judged.board.material]
    for at in judged.game.side(judged.white).plies:
        before, later = min(leads[max(0, at - 2)], leads[at]), leads[at + 2 : at + 8]
        is_sacrifice = judged.score == 1 and len(later) < 6
        if (
            later
            and max(later[:1] + later[1::2]) <= before - 2
            and leads[at + 2] < leads[at + 1] - 1
            and not is_sacrifice
        ):
            board, (move, reply) = judged.game.board(at), map(chess.Move.from_uci, judged.game.moves[at : at + 2])
            line, was_forced, lead = numbered(board, [move, reply]), board.is_check(), material(board, not board.turn)
            board.push(move)
            is_hanging = not was_forced and any(
                m.name == "hanging-piece" for m in tactic_of(board, [reply], lead, False).motifs
            )
            is_short, is_hasty = _clock(judged, at + 1)
            cause = "time-trouble" if is_short else "hanging-piece" if is_hanging else "material"
            cost = _expected(100 * before) - _expected(100 * max(later[:1] + later[1::2]))
            if cost >= 0.05:
                piece = chess.piece_name(board.piece_type_at(reply.to_square) or chess.PAWN)
                yield Loss(cause, judged.number, at + 1, cost, Note("plan.taken", line=line, piece=piece), is_hasty)


def _at_the_end(judged: JudgedGame) -> Iterator[Loss]:
    """The chances that were still on the board when the game was lost."""
    if judged.score != 0 or judged.board.san[-1].endswith("#"):
        return
    plies, pawns = len(judged.game.moves), judged.board.material[-1] * (1 if judged.white else -1)
    by_engine = judged.analysis is not None and judged.review is not None
    score = judged.analysis.scores[-1] if judged.analysis and by_engine else Score(100 * pawns)
    where = Note("plan.standing", standing=in_words(score)) if by_engine else Note("plan.material-kept")
    if score.cp <= PLAYABLE_CP or (
        not by_engine and (pawns < 0 or _is_in_danger(judged.game.board(plies), judged.white))
    ):
        return
    if judged.on_time:
        yield Loss("time-trouble", judged.number, plies, _expected(score.cp), Note("plan.flagged", where=where))
    elif _GAVE_UP.search(judged.game.tags.get("termination", "")):
        yield Loss("resigned-early", judged.number, plies, _expected(score.cp), Note("plan.gave-up", where=where))


def _is_in_danger(board: chess.Board, white: bool) -> bool:
    """In check, with a piece to be taken, or facing mate in one."""
    pieces = chess.scan_forward(board.occupied_co[white] & ~board.pawns & ~board.kings)
    if board.is_check() or any(is_loose(board, square) for square in pieces):
        return True
    board.turn = not white
    return any(board.san(move).endswith("#") for move in board.legal_moves)


def has_clocks(judged: JudgedGame) -> bool:
    return judged.time_trouble is not None and judged.game.timing is not None


def _clock(judged: JudgedGame, ply: int) -> tuple[bool, bool]:
    """Whether the move was made in time trouble, and whether in haste."""
    clocks, control = judged.game.clocks, judged.game.timing
    if not (clocks and control and has_clocks(judged)) or ply < 3:
        return False, False
    had, left = clocks[ply - 3], clocks[ply - 1]
    if had is None or left is None:
        return False, False
    is_fast = 0 <= had + control.increment - left < _FAST * control.duration / 40
    return left < TIME_TROUBLE * control.base, is_fast and left >= _CLOCK_TO_SPARE * control.base


def _expected(cp: float) -> float:
    return win_percent(cp) / 100
