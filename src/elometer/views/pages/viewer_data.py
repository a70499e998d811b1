"""A game as the board on a page is given it."""

from collections.abc import Sequence

import chess

from elometer.engine.accuracy import Score
from elometer.games.model import Game
from elometer.play.review.board_facts import BoardFacts
from elometer.play.review.explaining import ReviewedMove

_LINE_PLIES = 9


def board_data(
    game: Game, facts: BoardFacts, moves: Sequence[ReviewedMove], scores: Sequence[Score]
) -> dict[str, object]:
    """Scores are White's. `judged` has, for each reviewed ply, the engine's move in UCI and SAN if it differs, and
    where there is something to say, the label, the sentence, the line that follows and the better one."""
    board, by_ply, judged = game.board(), {move.ply: move for move in moves}, dict[int, list[object]]()
    start = {"fen": board.board_fen(), "firstPly": board.ply(), **_line(board, game.moves, 0, facts.san)}
    for ply, uci in enumerate(game.moves[: max(by_ply, default=0)], 1):
        if move := by_ply.get(ply):
            judged[ply] = [] if move.best == move.played else [move.best, move.best_san]
            if move.text:
                lines = [(move.played, *move.line), (move.best, *move.best_line)][: 1 + (move.best != move.played)]
                shown = [_line(board, line[: _LINE_PLIES + 1], ply - 1) for line in lines]
                judged[ply] = [*(judged[ply] or ["", ""]), move.label, move.text, shown]
        board.push(chess.Move.from_uci(uci))
    return {
        **start,
        "phases": (facts.middlegame, facts.endgame),
        "clocks": game.clocks and [None if clock is None else int(clock) for clock in game.clocks],
        "scores": [s.cp if s.mate is None else f"#{'-' * (s.cp < 0)}{abs(s.mate)}" for s in scores],
        "judged": judged,
    }


def _line(board: chess.Board, moves: Sequence[str], first: int, san: Sequence[str] = ()) -> dict[str, object]:
    """`jumps` has the men after each ply that does more than carry one man to a square."""
    board, written, jumps = board.copy(stack=False), list(san), {}
    for ply, move in enumerate(map(chess.Move.from_uci, moves), first + 1):
        is_jump = move.promotion or board.is_castling(move) or board.is_en_passant(move)
        written += [] if san else [board.san(move)]
        board.push(move)
        if is_jump:
            jumps[ply] = board.board_fen()
    return {"uci": " ".join(moves), "san": " ".join(written), "jumps": jumps}
