"""Writes a game that was given as an object, so that the reader makes the same game of it."""

import operator
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import chain, repeat

import chess
import chess.pgn

from elometer.games import carried, pools, tags
from elometer.games.carried import Carried
from elometer.games.model import Game
from elometer.games.pgn.regular import ENDINGS
from elometer.games.time_control import from_clocks, parse_time_control
from elometer.notes import Note

_TAG_NAME = re.compile(r"[A-Za-z][\w-]*")
_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "\n": " ", "\r": " "})
_POSITION = re.compile(r" in ((?:\S+/){7}\S+ .*)")


def our_game(game: Game) -> str:
    """The fields count, where they differ from the tags."""
    if game.result not in ENDINGS:
        raise ValueError(Note("given.no-result", result=game.result))
    said = {name.lower(): str(value) for name, value in game.tags.items()}
    game = _in_step(game, said)
    place = Carried(str(game.file), _count(game.index), _count(game.line), None, carried.settled(game))
    return _text({**game.tags}, _changes(game, said), place, " ".join([*_moves(game), game.result]))


def python_chess_game(game: chess.pgn.Game, index: int) -> str:
    """With its comments and variations. Its file is not known, so its place is its number among the games given."""
    try:
        moves, fault = game.accept(_Exporter(headers=False, columns=None)), _fault(game)
    except ValueError as error:  # a move, the position or the variant; the reader finds the last two itself
        moves, fault = "*", str(error)
    place = Carried(carried.SOURCE, index, index, fault and fault[:200])
    return _text(game.headers, {}, place, " ".join(moves.splitlines()))


class _Exporter(chess.pgn.StringExporter):
    """A game that was built move by move has never been checked."""

    def visit_move(self, board: chess.Board, move: chess.Move) -> None:
        if move and not board.is_legal(move):
            raise chess.IllegalMoveError(f"illegal move: {move.uci()!r} in {board.fen()}")
        super().visit_move(board, move)

    def visit_result(self, result: str) -> None:
        super().visit_result(tags.result(result) or "*")


def _fault(game: chess.pgn.Game) -> str | None:
    """python-chess ends a line at its first error. One that names a position other than the last cut a variation."""
    last = game.end().board().fen() if game.errors else None
    for error in map(str, game.errors):
        if (position := _POSITION.search(error)) is None or position[1] == last:
            return error
    return None


def _text(given: Mapping[str, str], changes: Mapping[str, str | None], place: Carried, moves: str) -> str:
    """A change to None removes the tag."""
    named = chain(given.items(), changes.items(), [(carried.TAG, place.text())])
    once = {name.lower(): (name, value) for name, value in named if _TAG_NAME.fullmatch(name)}
    lines = (f'[{name} "{str(value).translate(_ESCAPES)}"]\n' for name, value in once.values() if value is not None)
    return f"{''.join(lines)}\n{moves}\n\n"


def _count(value: int) -> int:
    if not 0 <= (number := operator.index(value)) < 1 << 32:
        raise ValueError(number)
    return number


def _in_step(game: Game, said: Mapping[str, str]) -> Game:
    """What follows from a field that the caller has replaced follows again."""
    clocks, venue = game.clocks or (), pools.venue_of(said)
    possible = pools.pools_of(said, game.venue, game.timing, game.date)
    is_moved = game.pool in game.other_pools or game.pool not in possible
    if is_moved:
        game = game.played_in(game.pool)
    stated = parse_time_control(said.get("timecontrol", ""), clocks, pools.is_online(said, venue))
    if game.time_control not in (game.timing, stated):
        game = replace(game, timing=game.time_control or from_clocks(clocks) or pools.named_control(said, venue))
        if not is_moved:
            pool, *others = pools.pools_of(said, game.venue, game.timing, game.date)
            game = replace(game, pool=pool, other_pools=tuple(others))
    is_whole = game.plies - len(game.moves) in (0, 1)  # a file may end inside a move
    doubtful = game.doubtful if len(game.moves) >= game.plies else 0
    return replace(game, plies=game.plies if is_whole else len(game.moves), doubtful=doubtful)


def _changes(game: Game, said: Mapping[str, str]) -> dict[str, str | None]:
    found: dict[str, str | None] = {}
    for tag, name, rating in (("White", game.white, game.white_elo), ("Black", game.black, game.black_elo)):
        if name != tags.name(said.get(tag.lower())):
            found[tag] = "?" if name is None else str(name)
        if rating != tags.rating(said.get(f"{tag.lower()}elo")):
            found[f"{tag}Elo"] = str(round(rating)) if rating else None
    if tags.result(said.get("result")) not in (None, game.result):
        found["Result"] = game.result
    if game.date != tags.date(said):
        found |= {"Date": game.date.strftime("%Y.%m.%d") if game.date else None, "UTCDate": None}
    if game.fen != said.get("fen"):
        found["FEN"] = game.fen
    if tags.rules(said) != ("chess960" if game.chess960 else "standard"):
        found["Variant"] = "Chess960" if game.chess960 else None
    if game.venue != pools.venue_of(said):
        found[pools.VENUE_TAG] = game.venue
    return found


def _moves(game: Game) -> Iterator[str]:
    """As programs write them, which is the quickest to read. An impossible one is left for the reader to name."""
    board = game.board()
    for ply, (uci, clock) in enumerate(zip(game.moves, chain(game.clocks or (), repeat(None)), strict=False)):
        move = chess.Move.from_uci(uci)
        if board.turn or not ply:
            yield f"{board.fullmove_number}{'.' if board.turn else '...'}"
        if not board.is_legal(move):
            piece = board.piece_type_at(move.from_square) or chess.PAWN
            yield chess.piece_symbol(piece).upper().strip("P") + uci if move else "--"
            return
        yield board.san_and_push(move)
        if clock is not None and clock >= 0:
            minutes, seconds = divmod(round(clock, 3), 60)
            yield f"{{[%clk {minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:06.3f}]}}"
