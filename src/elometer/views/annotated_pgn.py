"""Writes an analysed game back as PGN, with evaluations, mistakes and better moves."""

from collections.abc import Sequence

import chess
import chess.engine
import chess.pgn

from elometer.engine.accuracy import label, scores
from elometer.engine.losses import MoveLoss
from elometer.games.model import Game
from elometer.games.pgn.commentary import CommentedGame, game_tree
from elometer.games.pgn.writing import pgn_text

GLYPHS = {"blunder": chess.pgn.NAG_BLUNDER, "mistake": chess.pgn.NAG_MISTAKE, "inaccuracy": chess.pgn.NAG_DUBIOUS_MOVE}
_VERDICTS = range(1, 7)  # the glyphs ! ? !! ?? !? and ?!, of which a move takes one
_ROSTER = {"Event": "?", "Site": "?", "Date": "????.??.??", "Round": "?", "White": "?", "Black": "?"}


def annotated_pgn(game: Game, written: CommentedGame | None, losses: Sequence[MoveLoss], annotator: str) -> str:
    """The analysis is added to all that was `written`. Only an earlier `[%eval]` gives way."""
    board, record = game.board(), game_tree(game, written)
    by_ply = {move.ply: move for move in losses}
    for ply, node in enumerate(record.mainline(), 1):
        loss = by_ply.get(ply)
        if loss is not None and loss.best is not None and (kind := label(loss)):
            better = chess.Move.from_uci(loss.best)
            if node.nags.isdisjoint(_VERDICTS):
                node.nags.add(GLYPHS[kind])
            if (remark := f"{kind.capitalize()}. {board.san(better)} was best.") not in " ".join(node.comments):
                node.comments.append(remark)
            if not node.parent.has_variation(better):
                node.parent.add_variation(better)
        if loss is not None and (score := _score_after(loss)):
            node.set_eval(chess.engine.PovScore(score, board.turn))
        if game.clocks and game.clocks[ply - 1] is not None and node.clock() is None:
            node.set_clock(game.clocks[ply - 1])
        board.push(node.move)

    annotators = dict.fromkeys([*game.tags.get("Annotator", "").split("; "), annotator])
    tags = {name: game.tags.get(name) or blank for name, blank in _ROSTER.items()}
    tags |= {"Result": game.result, "Annotator": "; ".join(filter(None, annotators))}
    tags |= {name: value for name, value in record.headers.items() if name in ("Variant", "SetUp", "FEN")}
    taken = {"fen", "setup", "variant", *map(str.lower, tags)}
    tags |= {name: value for name, value in game.tags.items() if name.lower() not in taken}
    return pgn_text(record, tags)


def _score_after(move: MoveLoss) -> chess.engine.Score | None:
    if (both := scores(move)) is None:
        return None
    cp, mate = both[1]
    return chess.engine.Cp(cp) if mate is None else chess.engine.Mate(mate) if mate else None
