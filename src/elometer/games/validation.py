"""The one step from a game as written to a `Game`, or to the reason why it is none."""

import re

import chess

from elometer.games import carried, pools, result_signal, tags
from elometer.games.model import Game, Skipped, Tags
from elometer.games.pgn import notation
from elometer.games.pgn.grammar import RawGame
from elometer.games.time_control import from_clocks, parse_time_control
from elometer.notes import Note, Warn

# An engine copes with these, once the castling rights and the en passant square are cleaned.
_HARMLESS = chess.STATUS_INVALID_CASTLING_RIGHTS | chess.STATUS_INVALID_EP_SQUARE


def validate(raw: RawGame, file: str, index: int, warn: Warn, replay: bool = True) -> Game | Skipped:
    """Without `replay` the game gets no moves, so that a mistyped one does not undo its result."""
    if carried.TAG in raw.tags and file == carried.SOURCE:
        return carried.restored(raw, warn, replay, validate)

    def warn_at(line: int, fault: Note) -> None:
        warn(Note("games.in-game", place=f"{file}:{line}", index=index, cause=fault))

    rules = tags.rules(raw.tags)
    if rules not in ("standard", "chess960"):
        return Skipped.at(file, index, raw.line, "variant", Note("games.variant", variant=rules))
    try:
        board = _start(raw.tags.get("fen", "") * replay, rules == "chess960")
    except ValueError as error:
        return Skipped.at(file, index, raw.line, "bad-position", Note("games.bad-position", cause=str(error)))

    written = [] if raw.moves == ["0-0"] == [raw.tags.get("result")] else raw.moves  # a double forfeit
    in_tag, at_end = tags.result(raw.tags.get("result")), tags.result(raw.result)
    venue, date, result = pools.venue_of(raw.tags), tags.date(raw.tags), in_tag or at_end or "*"
    try:
        moves = notation.replay(board, written) if replay else []
    except notation.MoveError as error:
        moves = error.played
        line = raw.move_lines[len(moves)]
        is_last = raw.at_end_of_file and len(moves) == len(written) - 1
        if (played := result_signal.before_impossible(raw, venue, result, len(moves))) is not None:
            warn_at(line, Note("games.result-signal", text=written[len(moves)]))
            moves, written = moves[:played], written[:played]
        elif is_last and notation.could_be_cut(error.board, written[-1]):
            warn_at(line, Note("games.cut-move", text=written[-1][:20]))
        else:
            return Skipped.at(file, index, line, error.reason, error.note)
    for fault in raw.faults if replay else ():
        warn_at(*fault)

    if in_tag and at_end and in_tag != at_end:
        warn_at(raw.line, Note("games.two-results", in_tag=in_tag, at_end=at_end))
    clocks = tuple(raw.clocks[: len(moves) if replay else None])
    control = parse_time_control(raw.tags.get("timecontrol", ""), clocks, pools.is_online(raw.tags, venue))
    timing = control or from_clocks(clocks) or pools.named_control(raw.tags, venue)
    pool, *others = pools.pools_of(raw.tags, venue, timing, date)
    return Game(
        file=file,
        index=index,
        line=raw.line,
        tags=Tags(raw.tags, raw.spellings),
        white=tags.name(raw.tags.get("white")),
        black=tags.name(raw.tags.get("black")),
        white_elo=tags.rating(raw.tags.get("whiteelo")),
        black_elo=tags.rating(raw.tags.get("blackelo")),
        result=result,
        date=date,
        time_control=control,
        venue=venue,
        pool=pool,
        fen=None if board is None else board.fen(),
        chess960=board is not None and board.chess960,
        moves=tuple(moves),
        clocks=clocks if replay and clocks.count(None) < len(clocks) else None,
        timing=timing,
        other_pools=tuple(others),
        plies=len(written),
        doubtful=result_signal.doubtful(raw, result, len(moves)) if venue == "board" else 0,
    )


def _start(fen: str, chess960: bool) -> chess.Board | None:
    """None for the usual start."""
    if not fen.strip("?- "):
        return chess.Board(chess960=True) if chess960 else None
    board = chess.Board(re.sub(r"\s+", " ", fen), chess960=chess960)
    if not chess960 and board.has_chess960_castling_rights():
        shuffled = chess.Board(board.fen(shredder=True), chess960=True)
        shuffled.castling_rights = board.castling_rights
        if shuffled.chess960_pos(ignore_counters=True) is not None:  # Chess960 without its tag
            board = shuffled
    if problems := board.status() & ~_HARMLESS:
        raise ValueError(", ".join(str(flag.name).lower().replace("_", " ") for flag in problems))
    board.castling_rights = board.clean_castling_rights()
    if board.status() & chess.STATUS_INVALID_EP_SQUARE:
        board.ep_square = None
    return board if board.chess960 or board.fen() != chess.STARTING_FEN else None
