"""Moves as 16-bit numbers: from square + 64 × to square + 4096 × promoted piece (knight 2 to queen 5)."""

import chess

UCI_OF = {
    origin + 64 * target + 4096 * piece: chess.SQUARE_NAMES[origin] + chess.SQUARE_NAMES[target] + letter
    for origin in chess.SQUARES
    for target in chess.SQUARES
    for piece, letter in ((0, ""), (2, "n"), (3, "b"), (4, "r"), (5, "q"))
    if not piece or (origin // 8, target // 8) in ((6, 7), (1, 0))
}
CODE_OF = {uci: code for code, uci in UCI_OF.items()}
