"""Describes each position, and every legal move in it, as small whole numbers."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from elometer.board import bitboards as bb
from elometer.board.bitboards import FILES, KING_STEPS, RAYS, VALUE, Board, count, lowest, without_lowest
from elometer.board.compiling import compiled, inlined
from elometer.strength.model import positions as at

# Each trait's name and typical size, in the order in which it is written. Material is in pawns.
# fmt: off
MOVE_TRAITS = {
    "takes_pawn": 1, "takes_minor": 1, "takes_rook": 1, "takes_queen": 1, "check": 1, "mate": 1, "uncovers": 1,
    "castles": 1, "queens": 1, "underpromotes": 1, "exchange": 4, "loses_exchange": 1, "wins_exchange": 1,
    "was_hanging": 4, "left_hanging": 4, "leaves_hanging": 1, "threat": 4, "new_threat": 1, "threats": 2,
    "recaptures": 1, "same_piece": 1, "goes_back": 1, "from_last": 4, "hits_last": 1, "hit_by_last": 1, "attacked": 1,
    "defended": 1, "was_attacked": 1, "was_defended": 1, "reach": 8, "reach_gain": 6, "king_zone": 2,
    "to_their_king": 4, "to_own_king": 4, "length": 4, "passer": 1, "own_file_open": 1, "their_file_open": 1,
    "lines_up": 1, "hits_major": 1, "hits_minor": 1, "hits_pawn": 1, "loose_gain": 1, "their_checks": 2,
    "own_checks": 2, "weak_pawns_gain": 1, "their_weak_pawns_gain": 1, "mobility_gain": 8, "their_mobility_gain": 8,
    "danger_gain": 2, "pressure_gain": 2, "guards_hanging": 1, "pawn_can_hit": 1, "net": 4, "shortfall": 4,
    "keeps_most": 1,
}
POSITION_TRAITS = {
    "own_pawns": 6, "own_minors": 3, "own_rooks": 2, "own_queens": 1, "their_pawns": 6, "their_minors": 3,
    "their_rooks": 2, "their_queens": 1, "balance": 6, "in_check": 1, "choices": 30, "hanging": 4, "on_offer": 4,
    "last_took": 4, "own_last_took": 4, "may_castle": 1, "at_home": 3, "shield": 2, "weak_pawns": 3, "loose": 2,
    "danger": 3, "pressure": 3, "mobility": 30, "can_mate": 1, "number": 30, "allows_mate": 1,
}
# fmt: on
MOVE = {name: column for column, name in enumerate(MOVE_TRAITS)}
POSITION = {name: column for column, name in enumerate(POSITION_TRAITS)}
MOVE_SIZES = np.array(list(MOVE_TRAITS.values()), np.float32)
POSITION_SIZES = np.array(list(POSITION_TRAITS.values()), np.float32)
MOVE_WIDTH, POSITION_WIDTH = len(MOVE), len(POSITION)
_NET, _SHORTFALL, _KEEPS_MOST, _MATE = (MOVE[name] for name in ("net", "shortfall", "keeps_most", "mate"))

# A position is also a bag of tokens: each man on its square, and the last move of each side.
TOKENS = 12 * 64 + 2 * 6 * 64 + 64 + 1
BAG = 35
PIECE_SQUARES = 6 * 64
_MOST_LEGAL = 256
_DISTANCE = np.maximum(*(abs(line - line[:, None]) for line in np.divmod(np.arange(64, dtype=np.int8), 8)))
_HEADING = (RAYS[:, :, None] >> np.arange(64) & 1).argmax(axis=0).astype(np.uint8)  # the ray from a square to another


class Candidates(NamedTuple):
    """The moves of position i are rows `offsets[i]` to `offsets[i + 1]`, and `played[i]` is the one chosen."""

    tokens: NDArray[np.int64]  # padded with the last token
    position: NDArray[np.int8]
    offsets: NDArray[np.int64]
    played: NDArray[np.int64]
    squares: NDArray[np.int16]  # the piece with its origin, and the piece with its target
    traits: NDArray[np.int8]


@inlined
def _pawn_cover(board: Board, side: int) -> int:
    pawns = bb.flip(board[2] & board[1]) if side else board[2] & board[0]
    covered = (pawns & ~FILES[0]) << 7 | (pawns & ~FILES[7]) << 9
    return bb.flip(covered) if side else covered


@inlined
def _reach(board: Board, side: int) -> tuple[int, int, int]:
    """The squares that a side attacks, its pieces' mobility, and the squares from which they can give check."""
    us, them, _, knights, bishops, rooks, queens, kings = board
    occupied, friends = us | them, them if side else us
    king = lowest(kings & ~friends) & 63
    diagonal, straight = bb.diagonal(king, occupied), bb.straight(king, occupied)
    covered = _pawn_cover(board, side) | KING_STEPS[lowest(kings & friends) & 63]
    mobility = checks = 0
    men = knights & friends
    while men:
        squares = bb.KNIGHT_STEPS[lowest(men)]
        men = without_lowest(men)
        covered |= squares
        mobility += count(squares & ~friends)
        checks |= squares & bb.KNIGHT_STEPS[king]
    men = (bishops | queens) & friends
    while men:
        squares = bb.diagonal(lowest(men), occupied)
        covered |= squares
        mobility += count(squares & ~friends)
        checks |= squares & (diagonal | straight if queens >> lowest(men) & 1 else diagonal)
        men = without_lowest(men)
    men = (rooks | queens) & friends
    while men:
        squares = bb.straight(lowest(men), occupied)
        covered |= squares
        mobility += count(squares & ~friends)
        checks |= squares & (diagonal | straight if queens >> lowest(men) & 1 else straight)
        men = without_lowest(men)
    return covered, mobility, checks & ~friends


@inlined
def _shadows(board: Board, out: NDArray[np.int64]) -> None:
    """For each square, those behind it as a bishop, rook or queen sees it."""
    out[:64] = 0
    men = board[4] | board[5] | board[6]
    while men:
        origin = lowest(men)
        men = without_lowest(men)
        seen = bb.attacks(bb.piece_on(board, origin), np.int64(0), origin, board[0] | board[1])
        while seen:
            square = lowest(seen)
            seen = without_lowest(seen)
            out[square] |= RAYS[_HEADING[origin, square], square]


@inlined
def _weak_pawns(pawns: int) -> int:
    """Doubled pawns, and files of isolated ones."""
    files = pawns | pawns >> 32
    files |= files >> 16
    files = (files | files >> 8) & 0xFF
    return count(pawns) - count(files) + count(files & ~(files << 1 | files >> 1))


@compiled
def _is_mate(after: Board, move: int, scratch: NDArray[np.int64]) -> bool:
    """For a move that gives check."""
    king = after[7] & after[1]
    steps, others = KING_STEPS[lowest(king)] & ~after[1], (after[0] | after[1]) ^ king
    while steps:
        if not bb.attackers(after, lowest(steps), others) & after[0]:
            return False
        steps = without_lowest(steps)
    origin, target = move & 63, move >> 6 & 63
    en_passant = bb.flip(1 << (origin + 8)) if after[2] >> target & 1 and target - origin == 16 else 0
    return bb.legal_moves(bb.turned(after), np.int64(0), en_passant, scratch) == 0


@inlined
def _allows_mate(after: Board, replies: NDArray[np.int64], scratch: NDArray[np.int64]) -> bool:
    board = bb.turned(after)
    king, occupied = lowest(board[7] & board[1]), board[0] | board[1]
    lines = bb.straight(king, occupied) | bb.diagonal(king, occupied)
    for i in range(bb.legal_moves(board, np.int64(0), np.int64(0), replies)):
        if not (lines >> (replies[i] & 63) | (lines | bb.KNIGHT_STEPS[king]) >> (replies[i] >> 6 & 63)) & 1:
            continue
        end = bb.make(board, replies[i])
        if bb.checkers(end, np.int64(1)) and _is_mate(end, replies[i], scratch):
            return True
    return False


@inlined
def _tokens(row: at.Positions, out: NDArray[np.int64]) -> None:
    board = at.board_in(row)
    men = board[0] | board[1]
    for place in range(min(32, count(men))):
        square = lowest(men)
        men = without_lowest(men)
        out[place] = (bb.piece_on(board, square) + 6 * (board[1] >> square & 1)) * 64 + square
    for place in range(2):
        target = row[at.LAST + place] >> 6 & 63
        if row[at.LAST + place] and bb.piece_on(board, target) != bb.NONE:
            out[32 + place] = (12 + 6 * place + bb.piece_on(board, target)) * 64 + target
    if row[at.LAST]:
        out[34] = 24 * 64 + (row[at.LAST] & 63)


@compiled
def describe(positions: at.Positions) -> Candidates:
    """One function, since every move is compared with the position before it."""
    we, they, size = np.int64(0), np.int64(1), len(positions)
    tokens, position = np.full((size, BAG), TOKENS - 1, np.int64), np.empty((size, POSITION_WIDTH), np.int8)
    offsets, played = np.zeros(size + 1, np.int64), np.empty(size, np.int64)
    squares, traits = np.empty((size * _MOST_LEGAL, 2), np.int16), np.empty((size * _MOST_LEGAL, MOVE_WIDTH), np.int8)
    room = np.zeros((4, _MOST_LEGAL), np.int64)
    moves, scratch, gains, shadows = room[0], room[1], room[2], room[3]
    for i in range(size):
        row, first = positions[i], offsets[i]
        _tokens(row, tokens[i])
        board = at.board_in(row)
        us, them, pawns, knights, bishops, rooks, queens, kings = board
        occupied, minors = us | them, knights | bishops
        king, their_king = lowest(kings & us), lowest(kings & them)
        ours, mobility, _ = _reach(board, we)
        theirs, their_mobility, _ = _reach(board, they)
        _shadows(board, shadows)
        hanging = winning = 0
        contested = (us & theirs | them & ours) & ~kings
        while contested:
            square = lowest(contested)
            contested = without_lowest(contested)
            gains[square] = bb.exchange(board, square, us >> square & 1)
            winning |= np.int64(gains[square] > 0) << square
            hanging = max(hanging, gains[square] * (us >> square & 1))
        hanging_squares, won_squares = winning & us, winning & them
        loose = count(us & ~pawns & ~kings & ~ours)
        weak, their_weak = _weak_pawns(us & pawns), _weak_pawns(them & pawns)
        danger, pressure = count(theirs & KING_STEPS[king]), count(ours & KING_STEPS[their_king])
        last, own_last = row[at.LAST] >> 6 & 63, row[at.OWN_LAST]
        last_man = 1 << last & them if row[at.LAST] else 0
        last_reach = bb.attacks(bb.piece_on(board, last), they, last, occupied) if last_man else 0

        choices = bb.legal_moves(board, row[at.CASTLING], row[at.EN_PASSANT], moves)
        choice = 0
        while choice < choices and moves[choice] != row[at.PLAYED]:
            choice += 1
        moves[choice] = row[at.PLAYED]  # new only for Chess960's castling and the rarer promotions
        choices = max(choices, choice + 1)
        played[i], offsets[i + 1] = first + choice, first + choices

        best_net, can_mate = -99, 0
        for j in range(choices):
            move = moves[j]
            origin, target, promotion = move & 63, move >> 6 & 63, move >> 12
            piece, after = bb.piece_on(board, origin), bb.make(board, move)
            victim = bb.NONE if after[1] == them else bb.piece_on(board, lowest(them ^ after[1]))
            now, here = after[0] | after[1], 1 << target
            ours_after, mobility_after, our_checks = _reach(after, we)
            theirs_after, their_mobility_after, their_checks = _reach(after, they)
            moved = promotion - 1 if promotion else piece
            reach, reach_before = bb.attacks(moved, we, target, now), bb.attacks(piece, we, origin, occupied)
            gain = VALUE[victim] + VALUE[moved] - VALUE[piece]
            # An exchange is worked out again only where the move may have changed who takes part in it.
            stirred = here | shadows[origin] | shadows[target]
            stirred |= bb.SPAN[0, piece, origin] | bb.SPAN[0, moved, target] | bb.SPAN[1, victim, target]
            if (occupied ^ now) | here != 1 << origin | here:  # castling, or en passant
                stirred = -1
            risk = left = threat = threatened = 0
            contested = (after[0] & theirs_after | after[1] & ours_after) & ~after[7] & (stirred | winning)
            # Nothing is won by giving a piece for a pawn that a pawn guards.
            our_guard, their_guard = _pawn_cover(after, we), _pawn_cover(after, they)
            contested &= ~(after[2] & (after[0] & our_guard & ~their_guard | after[1] & their_guard & ~our_guard))
            while contested:
                square = lowest(contested)
                contested = without_lowest(contested)
                is_ours = after[0] >> square & 1
                won = bb.exchange(after, square, is_ours) if stirred >> square & 1 else gains[square]
                risk = max(risk, won * is_ours * (square == target))
                left = max(left, won * is_ours * (square != target))
                threat = max(threat, won * (1 - is_ours))
                threatened |= (np.int64(won > 0) & ~is_ours) << square
            check = ours_after >> their_king & 1
            mate = np.int64(check != 0 and _is_mate(after, move, scratch))
            net = 12 if mate else gain - max(risk, left)
            best_net, can_mate = max(best_net, net), can_mate | mate
            ahead = RAYS[0, target] | RAYS[0, target - (target & 7 > 0)] | RAYS[0, target + (target & 7 < 7)]
            through = bb.attacks(moved, we, target, now & ~(reach & after[1])) & ~reach
            # fmt: off
            tactics = (
                np.int64(victim == bb.PAWN), np.int64(VALUE[victim] == 3), np.int64(victim == bb.ROOK),
                np.int64(victim == bb.QUEEN), check, mate, check & ~(reach >> their_king),
                np.int64(bb.castles(board, move)), np.int64(promotion == 5), np.int64(0 < promotion < 5),
                gain - risk, np.int64(gain < risk), np.int64(gain > risk),
                gains[origin] * (hanging_squares >> origin & 1), left, np.int64(left > 0),
                threat, np.int64(threatened & ~won_squares != 0), count(threatened),
                np.int64(here == last_man), np.int64(own_last != 0 and origin == own_last >> 6 & 63),
                np.int64(move & 4095 == (own_last >> 6 & 63) | (own_last & 63) << 6), _DISTANCE[target, last],
                np.int64(reach & last_man != 0), last_reach >> origin & 1,
            )
            placement = (
                theirs_after >> target & 1, ours_after >> target & 1, theirs >> origin & 1, ours >> origin & 1,
                count(reach & ~after[0]), count(reach & ~after[0]) - count(reach_before & ~us),
                count(reach & KING_STEPS[their_king]), _DISTANCE[target, their_king], _DISTANCE[target, king],
                _DISTANCE[origin, target], np.int64(piece == bb.PAWN and not ahead & after[1] & pawns),
                np.int64(not FILES[target & 7] & us & pawns), np.int64(not FILES[target & 7] & after[1] & pawns),
                np.int64(through & after[1] & (kings | queens | rooks) != 0),
                count(reach & after[1] & (rooks | queens)), count(reach & after[1] & minors),
                count(reach & after[1] & pawns), count(after[0] & ~after[2] & ~after[7] & ~ours_after) - loose,
                count(their_checks & ~ours_after), count(our_checks & ~theirs_after),
                _weak_pawns(after[0] & after[2]) - weak, _weak_pawns(after[1] & after[2]) - their_weak,
                mobility_after - mobility, their_mobility_after - their_mobility,
                count(theirs_after & KING_STEPS[lowest(after[0] & after[7])]) - danger,
                count(ours_after & KING_STEPS[their_king]) - pressure, np.int64(reach & hanging_squares != 0),
                np.int64(bb.PAWN_TAKES[0, target] << 8 & after[1] & pawns != 0), net,
            )
            # fmt: on
            bb.write(traits[first + j], tactics + placement)
            squares[first + j, 0], squares[first + j, 1] = piece * 64 + origin, piece * 64 + target
        for j in range(first, first + choices):
            traits[j, _SHORTFALL] = min(12, best_net - traits[j, _NET])
            traits[j, _KEEPS_MOST] = traits[j, _NET] == best_net

        balance = 0
        for piece in range(5):
            balance += VALUE[piece] * (count(board[2 + piece] & us) - count(board[2 + piece] & them))
        # fmt: off
        facts = (
            count(us & pawns), count(us & minors), count(us & rooks), count(us & queens),
            count(them & pawns), count(them & minors), count(them & rooks), count(them & queens),
            max(-15, min(15, balance)), theirs >> king & 1, min(choices, 99), hanging, best_net,
            row[at.LAST_TOOK], row[at.OWN_LAST_TOOK], count(row[at.CASTLING] & 0xFF), count(us & minors & 0xFF),
            count(KING_STEPS[king] & us & pawns), weak, loose, danger, pressure, min(mobility, 99), can_mate,
            min(row[at.NUMBER], 90), np.int64(_allows_mate(bb.make(board, row[at.PLAYED]), moves, scratch)),
        )
        # fmt: on
        bb.write(position[i], facts)
    return Candidates(tokens, position, offsets, played, squares[: offsets[-1]].copy(), traits[: offsets[-1]].copy())
