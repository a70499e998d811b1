"""Names what a line of play does to its victim, by geometry. The side to move is the attacker."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import chess

from elometer.engine.labels import LONGEST_MATE

MOTIFS = ("back-rank", "mate", "hanging-piece", "fork", "skewer", "discovered-attack", "trapped-piece", "pin")
VALUES = {chess.PAWN: 1, chess.KNIGHT: 3, chess.BISHOP: 3, chess.ROOK: 5, chess.QUEEN: 9, chess.KING: 99}
_HORIZON = 8  # plies; further on, an engine's line is one of many


class Man(NamedTuple):
    kind: chess.PieceType
    square: chess.Square


class Motif(NamedTuple):
    """It is made by the line's move at `place`, counted from 0, and `men` are the victim's that it is about."""

    name: str
    place: int
    men: tuple[Man, ...] = ()


class Tactic(NamedTuple):
    """The line as far as it makes its point. `gain` is the material won, in pawns, as it stands after `shown`."""

    moves: tuple[chess.Move, ...]
    gain: int
    mates: bool
    motifs: tuple[Motif, ...]
    shown: tuple[chess.Move, ...]


def material(board: chess.Board, colour: chess.Color) -> int:
    """The lead in pawns."""
    return sum(
        VALUES[kind] * (board.pieces_mask(kind, colour).bit_count() - board.pieces_mask(kind, not colour).bit_count())
        for kind in chess.PIECE_TYPES
    )


def tactic_of(board: chess.Board, line: Sequence[chess.Move], lead: int, mates: bool) -> Tactic:
    """`lead` is the attacker's material before the victim's last move, so that a recapture wins nothing."""
    boards = [board]
    for move in line[: 2 * LONGEST_MATE - 1 if mates else _HORIZON]:
        boards.append(boards[-1].copy(stack=False))
        boards[-1].push(move)
    gains = [material(position, board.turn) - lead for position in boards]
    ends_in_mate = len(boards) % 2 == 0 and boards[-1].is_checkmate()
    last, gain = (len(boards) - 2, gains[-1]) if ends_in_mate else _point(gains)
    moves, found = tuple(line[: last + 1]), list[Motif]()
    if mates or ends_in_mate:
        found += [Motif("back-rank", last)] * (ends_in_mate and _is_back_rank(boards[-1])) + [Motif("mate", last)]
    if moves and (found or gain > 0):
        found += _hanging(boards, moves, gains)
        for place in range(0, len(moves), 2):
            for finder in (_fork, _skewer, _discovery, _trapped, _pin):
                found += finder(boards, moves, place)
    first = {motif.name: motif for motif in reversed(found)}
    settled = (
        end for end in range(len(moves), len(gains)) if gains[end] == gain == gains[min(end + end % 2, len(gains) - 1)]
    )
    shown = tuple(line[: next(settled, len(moves))])
    return Tactic(moves, gain, mates or ends_in_mate, tuple(first[name] for name in MOTIFS if name in first), shown)


def _point(gains: Sequence[int]) -> tuple[int, int]:
    """The place of the attacker's move that wins the bulk of what is won for good, and how much that is."""
    answered = gains[2::2] or gains[1:]
    kept = [min(answered[move : move + 2]) for move in range(len(answered))]
    if max(kept, default=0) <= 0:
        return 0, max(kept, default=0)
    move = next(move for move, gain in enumerate(kept) if gain >= min(2, max(kept)))
    return 2 * move, kept[move]


def _man(board: chess.Board, square: chess.Square) -> Man:
    return Man(board.piece_type_at(square) or chess.PAWN, square)


def _value(board: chess.Board, square: chess.Square) -> int:
    return VALUES[_man(board, square).kind]


def _is_guarded(board: chess.Board, square: chess.Square) -> bool:
    """Also from behind an attacker."""
    colour = bool(board.color_at(square))
    sliders = board.attackers_mask(not colour, square) & (board.bishops | board.rooks | board.queens)
    return bool(board.attackers_mask(colour, square, board.occupied & ~sliders))


def is_loose(board: chess.Board, square: chess.Square) -> bool:
    """Attacked by a lesser man, or attacked and unguarded."""
    least = min((_value(board, at) for at in board.attackers(not board.color_at(square), square)), default=None)
    return least is not None and (least < _value(board, square) or not _is_guarded(board, square))


def _is_back_rank(mated: chess.Board) -> bool:
    """The king is shut in by its own men."""
    king, rank = mated.king(mated.turn) or 0, chess.BB_RANK_1 if mated.turn else chess.BB_RANK_8
    before = chess.BB_KING_ATTACKS[king] & ~rank
    is_shut_in = not before & ~mated.occupied_co[mated.turn] and mated.kings & mated.occupied_co[mated.turn] & rank
    is_covered = any(mated.is_attacked_by(not mated.turn, square) for square in chess.scan_forward(before))
    return bool(is_shut_in and not is_covered and mated.checkers_mask() & rank)


def _hanging(boards: Sequence[chess.Board], moves: Sequence[chess.Move], gains: Sequence[int]) -> Iterator[Motif]:
    board, square = boards[0], moves[0].to_square
    is_piece = board.color_at(square) == (not board.turn) and _value(board, square) > 1
    if is_piece and not _is_guarded(board, square) and 0 < gains[1] <= gains[min(3, len(moves))]:
        yield Motif("hanging-piece", 0, (_man(board, square),))


def _fork(boards: Sequence[chess.Board], moves: Sequence[chess.Move], place: int) -> Iterator[Motif]:
    board, square = boards[place + 1], moves[place].to_square
    if place + 2 >= len(moves) or board.piece_type_at(square) in (None, chess.KING) or is_loose(board, square):
        return
    targets = [
        _man(board, at)
        for at in board.attacks(square) & board.occupied_co[board.turn] & ~board.pawns
        if _value(board, at) > _value(board, square) or not (_is_guarded(board, at) or square in board.attacks(at))
    ]
    if len(targets) > 1:
        yield Motif("fork", place, tuple(sorted(targets, reverse=True)[:2]))


def _skewer(boards: Sequence[chess.Board], moves: Sequence[chess.Move], place: int) -> Iterator[Motif]:
    """The greater man steps aside, and the one behind it falls."""
    if place < 2 or boards[place].color_at(moves[place].to_square) != (not boards[0].turn):
        return
    board, flight, capture = boards[place - 1], moves[place - 1], moves[place]
    is_through = chess.between(capture.from_square, capture.to_square) & chess.BB_SQUARES[flight.from_square]
    if is_through and flight.to_square != capture.to_square and not boards[place + 1].is_checkmate():
        front, behind = _man(board, flight.from_square), _man(board, capture.to_square)
        if VALUES[front.kind] > VALUES[behind.kind] and is_loose(boards[place], behind.square):
            yield Motif("skewer", place - 2, (front, behind))


def _discovery(boards: Sequence[chess.Board], moves: Sequence[chess.Move], place: int) -> Iterator[Motif]:
    board, move = boards[place + 1], moves[place]
    if boards[place].is_castling(move):
        return
    if board.checkers_mask() & ~chess.BB_SQUARES[move.to_square]:
        yield Motif("discovered-attack", place, (_man(board, board.king(board.turn) or 0),))
    elif place + 2 < len(moves):
        start, target = moves[place + 2].from_square, moves[place + 2].to_square
        is_opened = chess.between(start, target) & chess.BB_SQUARES[move.from_square] and start != move.to_square
        stays = board.color_at(target) == board.turn and board.piece_at(target) == boards[place + 2].piece_at(target)
        if is_opened and stays and target in board.attacks(start):
            yield Motif("discovered-attack", place, (_man(board, target),))


def _trapped(boards: Sequence[chess.Board], moves: Sequence[chess.Move], place: int) -> Iterator[Motif]:
    """A piece that is attacked, has no safe square and no fair trade, and falls."""
    if place < 2:
        return
    board, flight, square = boards[place - 1], moves[place - 1], moves[place].to_square
    square = flight.from_square if flight.to_square == square else square
    if board.color_at(square) != board.turn or board.piece_type_at(square) in (chess.PAWN, chess.KING):
        return
    if board.is_check() or board.is_pinned(board.turn, square) or not is_loose(board, square):
        return
    for escape in board.generate_legal_moves(chess.BB_SQUARES[square]):
        after = board.copy(stack=False)
        after.push(escape)
        is_fair = board.is_capture(escape) and _value(board, escape.to_square) >= _value(board, square)
        if is_fair or not is_loose(after, escape.to_square):
            return
    yield Motif("trapped-piece", place - 2, (_man(board, square),))


def _pin(boards: Sequence[chess.Board], moves: Sequence[chess.Move], place: int) -> Iterator[Motif]:
    """A man that shields its king, and so can neither take what it attacks nor run from what attacks it."""
    board = boards[place + 1]
    for square in chess.scan_forward(board.occupied_co[board.turn] & ~board.kings):
        if (ray := board.pin_mask(board.turn, square)) == chess.BB_ALL:
            continue
        value, attacks = _value(board, square), board.attacks_mask(square)
        spared = chess.scan_forward(attacks & ~ray & board.occupied_co[not board.turn])
        pinners = chess.scan_forward(board.attackers_mask(not board.turn, square) & ray)
        is_stuck = any(
            _value(board, at) < value
            or not (_is_guarded(board, square) or attacks & chess.BB_SQUARES[at] or value == 1)
            for at in pinners
        )
        is_piled_on = square in board.attacks(moves[place].to_square) and _value(board, moves[place].to_square) < value
        falls = is_piled_on and any(move.to_square == square for move in moves[place + 2 : place + 3])
        if is_stuck or falls or any(_value(board, at) > value or not _is_guarded(board, at) for at in spared):
            yield Motif("pin", place, (_man(board, square),))
