"""Writes an analysed game back as PGN, with evaluations, mistakes and better moves."""

import chess
import chess.engine
import chess.pgn

from elometer.games.pgn.commentary import game_tree
from elometer.games.pgn.writing import pgn_text
from elometer.play.review.explaining import ReviewedMove
from elometer.play.review.reviewing import ReviewedGame

GLYPHS = {"blunder": chess.pgn.NAG_BLUNDER, "mistake": chess.pgn.NAG_MISTAKE, "inaccuracy": chess.pgn.NAG_DUBIOUS_MOVE}
_VERDICTS = range(1, 7)  # the glyphs ! ? !! ?? !? and ?!, of which a move takes one
_ROSTER = {"Event": "?", "Site": "?", "Date": "????.??.??", "Round": "?", "White": "?", "Black": "?"}
_BETTER_PLIES = 5


def annotated_pgn(reviewed: ReviewedGame, annotator: str) -> str:
    """The review is added to all that was written. Only an earlier `[%eval]` gives way."""
    game, by_ply = reviewed.game, {move.ply: move for move in reviewed.moves}
    record = game_tree(game, reviewed.written)
    for ply, node in enumerate(record.mainline(), 1):
        if move := by_ply.get(ply):
            _annotate(node, move)
        if game.clocks and game.clocks[ply - 1] is not None and node.clock() is None:
            node.set_clock(game.clocks[ply - 1])

    annotators = dict.fromkeys([*game.tags.get("Annotator", "").split("; "), annotator])
    tags = {name: game.tags.get(name) or blank for name, blank in _ROSTER.items()}
    tags |= {"Result": game.result, "Annotator": "; ".join(filter(None, annotators))}
    tags |= {name: value for name, value in record.headers.items() if name in ("Variant", "SetUp", "FEN")}
    taken = {"fen", "setup", "variant", *map(str.lower, tags)}
    tags |= {name: value for name, value in game.tags.items() if name.lower() not in taken}
    return pgn_text(record, tags)


def _annotate(node: chess.pgn.ChildNode, move: ReviewedMove) -> None:
    if move.label and node.nags.isdisjoint(_VERDICTS):
        node.nags.add(GLYPHS[move.label])
    label = f"{move.label.capitalize()}. {move.best_san} was best." if move.label else ""
    for remark in (label, move.detail):
        if remark and remark not in " ".join(node.comments):
            node.comments.append(str(remark))
    better = [chess.Move.from_uci(uci) for uci in (move.best, *move.best_line[: _BETTER_PLIES - 1])]
    if move.label and not node.parent.has_variation(better[0]):
        node.parent.add_line(better)
    cp, mate = move.after
    if mate != 0:
        score = chess.engine.Cp(cp) if mate is None else chess.engine.Mate(mate)
        node.set_eval(chess.engine.PovScore(score, move.white))
