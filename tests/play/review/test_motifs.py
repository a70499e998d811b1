import chess
import pytest

from elometer.play.review.explaining import describe
from elometer.play.review.motifs import material, tactic_of


def tactic(fen, line, taken=0):
    board = chess.Board(fen)
    walk = board.copy()
    moves = [walk.push_san(move) for move in line.split()]
    return board, tactic_of(board, moves, material(board, board.turn) + taken, line.endswith("#"))


@pytest.mark.parametrize(
    ("fen", "line", "motifs", "words"),
    [
        ("6k1/5ppp/8/8/8/8/8/R3K3 w - - 0 1", "Ra8#", "back-rank mate", "mate in 1 on the back rank: 1.Ra8#"),
        ("6k1/8/6K1/8/8/8/8/R7 w - - 0 1", "Ra8#", "mate", "Allows mate in 1: 1.Ra8#"),
        ("6k1/8/8/n7/8/8/8/R3K3 w - - 0 1", "Rxa5 Kf7", "hanging-piece", "the knight on a5 unguarded, and 1.Rxa5"),
        ("r3k3/7p/8/3N4/8/8/P7/4K3 w - - 0 1", "Nc7+ Kd7 Nxa8 Kc6", "fork", "attacks the king and the rook on a8"),
        ("8/8/8/3k3q/8/8/8/R3K3 w - - 0 1", "Ra5+ Kd4 Rxh5 Ke3", "skewer", "the king, with the queen on h5 behind"),
        ("3q2k1/5ppp/8/8/8/3B4/8/3R2K1 w - - 0 1", "Bxh7+ Kxh7 Rxd8 f6", "discovered-attack", "to the queen on d8"),
        ("4k3/8/3p4/4n3/8/8/5P2/K3R3 w - - 0 1", "f4 Kd7 fxe5 dxe5 Rxe5 Kd6", "pin", "the knight on e5 must keep"),
        ("6k1/8/8/8/8/1P6/b1P5/2K5 w - - 0 1", "Kb2 Kf7 Kxa2 Ke6", "trapped-piece", "the bishop on a2 without a safe"),
        ("6k1/8/1p6/r7/8/8/3B4/4K3 w - - 0 1", "Bxa5 bxa5", "", "material worth 2 pawns: 1.Bxa5 bxa5"),
    ],
)
def test_a_motif_is_named_and_told(fen, line, motifs, words):
    board, found = tactic(fen, line)
    assert [motif.name for motif in found.motifs] == motifs.split()
    assert words in describe("allows", board, found)


def test_a_recapture_wins_nothing():
    _, found = tactic("6k1/8/8/n7/8/8/8/R3K3 w - - 0 1", "Rxa5 Kf7", taken=3)
    assert (found.gain, found.motifs) == (0, ())


def test_a_capture_at_the_end_of_a_line_is_not_counted_before_its_answer():
    _, found = tactic("6k1/8/1p6/n7/8/8/8/R3K3 w - - 0 1", "Kd2 Kf7 Rxa5")
    assert found.gain == 0
