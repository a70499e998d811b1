"""Writes an analysed game back as PGN, with evaluations, mistakes and better moves."""

import math
from collections.abc import Sequence

import chess
import chess.engine
import chess.pgn

from elometer.engine.losses import MoveLoss
from elometer.games.model import Game

# Lichess's measure: the drop in winning chances, which run from -1 to 1.
_CHANCES_A_CENTIPAWN = 0.00368208
_LABELS = ((0.3, "blunder"), (0.2, "mistake"), (0.1, "inaccuracy"))
_GLYPHS = {"blunder": chess.pgn.NAG_BLUNDER, "mistake": chess.pgn.NAG_MISTAKE, "inaccuracy": chess.pgn.NAG_DUBIOUS_MOVE}
_ROSTER = {"Event": "?", "Site": "?", "Date": "????.??.??", "Round": "?", "White": "?", "Black": "?"}


def label(move: MoveLoss) -> str | None:
    if move.best_cp is None or move.played_cp is None:
        return None
    drop = math.tanh(_CHANCES_A_CENTIPAWN * move.best_cp / 2) - math.tanh(_CHANCES_A_CENTIPAWN * move.played_cp / 2)
    return next((name for least, name in _LABELS if drop >= least), None)


def annotated_pgn(game: Game, losses: Sequence[MoveLoss], annotator: str) -> str:
    """Tags, main line and clocks are kept. The original's comments and variations are not."""
    board = game.board()
    record = chess.pgn.Game()
    record.setup(board)
    record.headers["Result"] = game.result
    by_ply = {move.ply: move for move in losses}
    node: chess.pgn.GameNode = record
    for ply, uci in enumerate(game.moves, 1):
        move, parent = chess.Move.from_uci(uci), node
        node = parent.add_variation(move)
        loss = by_ply.get(ply)
        if loss is not None and loss.best is not None and (kind := label(loss)):
            better = chess.Move.from_uci(loss.best)
            node.nags.add(_GLYPHS[kind])
            node.comments.append(f"{kind.capitalize()}. {board.san(better)} was best.")
            parent.add_variation(better)
        if loss is not None and (score := _score_after(loss)):
            node.set_eval(chess.engine.PovScore(score, board.turn))
        if game.clocks and game.clocks[ply - 1] is not None:
            node.set_clock(game.clocks[ply - 1])
        board.push(move)

    tags = {name: game.tags.get(name) or blank for name, blank in _ROSTER.items()}
    tags |= {"Result": game.result, "Annotator": annotator}
    tags |= {name: value for name, value in record.headers.items() if name in ("Variant", "SetUp", "FEN")}
    written = {"fen", "setup", "variant", *map(str.lower, tags)}
    tags |= {name: value for name, value in game.tags.items() if name.lower() not in written}
    header = "".join(f'[{name} "{_escaped(value)}"]\n' for name, value in tags.items())
    return f"{header}\n{record.accept(chess.pgn.StringExporter(headers=False))}\n\n"


def _score_after(move: MoveLoss) -> chess.engine.Score | None:
    """The search counted the played move among the moves to mate; after it, the mover needs one fewer."""
    if move.played_mate is not None:
        moves = move.played_mate - (move.played_mate > 0)
        return chess.engine.Mate(moves) if moves else None
    return None if move.played_cp is None else chess.engine.Cp(move.played_cp)


def _escaped(value: str) -> str:
    return "".join(c if c.isprintable() else " " for c in value).replace("\\", "\\\\").replace('"', '\\"')
