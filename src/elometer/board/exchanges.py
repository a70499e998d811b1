"""What is won by capturing on a square until one side does best to stop, on several boards at once."""

from elometer.board.bitboards import KING, QUEEN, VALUE, Sets
from elometer.board.sets import DIAGONAL, KNIGHT, PAWN, STRAIGHT, around, first, nearest, slides, steps, union
from elometer.native.lanes import WHOLE, Lanes, choose, larger, repeat, smaller

DIGITS = 4  # binary ones, of a gain in pawns


def value_of(board: Sets, man: Lanes) -> Lanes:
    """In pawns; 0 for an empty square."""
    return union([choose(men & man == 0, 0, value) for men, value in zip(board[2:], VALUE.tolist(), strict=False)])


def gains_on(board: Sets, squares: Lanes) -> list[Lanes]:
    """What the other side wins of each man there. For each binary digit, the squares whose gain has it."""

    def add_one(left: Lanes, *digits: Lanes) -> list[Lanes]:
        won = _exchange(board, square := first(left))
        return [left ^ square, *(has | square & 0 - (won >> place & 1) for place, has in enumerate(digits))]

    return list(repeat(lambda left, *_: left != 0, add_one, squares, *[squares & 0] * DIGITS)[1:])


def most(gains: list[Lanes], squares: Lanes) -> Lanes:
    """The largest of the gains on these squares."""
    found = squares & 0
    for digit in reversed(gains):
        has = squares & digit != 0
        found, squares = 2 * found + choose(has, 1, 0), choose(has, squares & digit, squares)
    return found


def _exchange(board: Sets, square: Lanes) -> Lanes:
    """The side to capture is sure of `least`, and cannot get more than `limit`. Once those meet, they stay."""
    us, them, pawns, knights, bishops, rooks, queens, kings = board
    near = pawns & (union(steps(square, PAWN[1])) & us | union(steps(square, PAWN[0])) & them)
    near |= union(steps(square, KNIGHT)) & knights | around(square) & kings
    rays = slides(square, DIAGONAL + STRAIGHT, square.constant(-1, WHOLE))
    sliders = union(rays[:4]) & (bishops | queens) | union(rays[4:]) & (rooks | queens)

    def capture(least: Lanes, limit: Lanes, balance: Lanes, victim: Lanes, turn: Lanes, empty: Lanes) -> list[Lanes]:
        seen = union([nearest(ray & ~empty, by) for ray, (by, _) in zip(rays, DIAGONAL + STRAIGHT, strict=True)])
        men = (seen & sliders | near & ~empty) & turn
        least, balance = smaller(larger(least, balance), limit), balance + victim
        limit = choose((men != 0) & (balance > least), limit, least)
        cheapest, value = men, men.constant(VALUE[KING], WHOLE)
        for kind, worth in zip(board[6:1:-1], VALUE[QUEEN::-1].tolist(), strict=True):
            has = men & kind != 0
            cheapest, value = choose(has, men & kind, cheapest), choose(has, worth, value)
        taker = first(cheapest)
        return [0 - limit, 0 - least, 0 - balance, value, ~turn, empty | taker]

    none, turn = square & 0, choose(square & us == 0, us, them)
    start = none, none + 99, none, value_of(board, square), turn, ~(us | them)
    won = repeat(lambda least, limit, *_: least < limit, capture, *start)[0]
    return larger(won, 0 - won)
