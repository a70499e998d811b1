"""Writes an analysed game back as PGN, with evaluations, mistakes and better moves."""

from collections.abc import Sequence

import chess
import chess.engine
import chess.pgn

from elometer.engine.accuracy import label, scores
from elometer.engine.losses import MoveLoss
from elometer.games.model import Game
from elometer.games.writing import pgn_text

GLYPHS = {"blunder": chess.pgn.NAG_BLUNDER, "mistake": chess.pgn.NAG_MISTAKE, "inaccuracy": chess.pgn.NAG_DUBIOUS_MOVE}
_ROSTER = {"Event": "?", "Site": "?", "Date": "????.??.??", "Round": "?", "White": "?", "Black": "?"}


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
            node.nags.add(GLYPHS[kind])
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
    return pgn_text(record, tags)


def _score_after(move: MoveLoss) -> chess.engine.Score | None:
    if (both := scores(move)) is None:
        return None
    cp, mate = both[1]
    return chess.engine.Cp(cp) if mate is None else chess.engine.Mate(mate) if mate else None
