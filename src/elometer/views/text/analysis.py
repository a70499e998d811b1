"""What each move lost."""

from statistics import fmean

import chess

from elometer.engine.losses import LOSS_CAP, MoveLoss
from elometer.notes import plural
from elometer.play.analysis import AnalysedGame, Analysis
from elometer.views.text.screen import list_skipped, say, table


def show_analysis(analysis: Analysis) -> None:
    for game in analysis.games:
        _show_game(game)
    say(
        f"{analysis.engine} at depth {analysis.depth}. Scores are pawns for the mover, and losses centipawns; a move "
        f"adds at most {LOSS_CAP} to the ACPL. A shallow search misjudges some moves: to learn from a game, use "
        "`elometer review`.",
        "dim",
    )
    list_skipped(analysis.skipped)


def _show_game(analysed: AnalysedGame) -> None:
    game, board = analysed.game, analysed.game.board()
    by_ply = {move.ply: move for move in analysed.moves}
    rows = []
    counted: dict[str, list[int]] = {"White": [], "Black": []}
    for ply, uci in enumerate(game.moves, 1):
        if move := by_ply.get(ply):
            rows.append(_row(board, move))
            if move.counted is not None:
                counted["White" if board.turn else "Black"].append(move.counted)
        board.push_uci(uci)
    say(f"{game.file}, game {game.index}: {game.white or '?'} - {game.black or '?'}, {game.result}", "bold")
    table((">Move", "Played", ">Score", "Best", ">Score", ">Loss", "Remark"), rows)
    averages = [f"{side} {fmean(lost):.1f} over {plural(len(lost), 'move')}" for side, lost in counted.items() if lost]
    say(f"ACPL: {', '.join(averages) or 'no move counts'}")
    say()


def _row(board: chess.Board, move: MoveLoss) -> tuple[object, ...]:
    def score(cp: int | None, mate: int | None) -> str | None:
        return f"#{mate}" if mate is not None else None if cp is None else f"{cp / 100:+.2f}"

    return (
        f"{board.fullmove_number}{'.  ' if board.turn else '...'}",
        board.san(chess.Move.from_uci(move.played)),
        score(move.played_cp, move.played_mate),
        move.best and board.san(chess.Move.from_uci(move.best)),
        score(move.best_cp, move.best_mate),
        move.loss,
        f"excluded: {move.excluded}" if move.excluded else None,
    )
