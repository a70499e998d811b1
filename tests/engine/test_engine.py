"""The two searches, on the real Stockfish, and what happens when an engine fails."""

import io
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import chess.pgn
import pytest
from conftest import BLUNDER, EXAMPLE, pgn

from elometer import EngineError, analyze, read_games
from elometer.engine import discovery
from elometer.engine.losses import LOSS_CAP, SCORE_CAP, analyse_side
from elometer.engine.uci import Engine


def test_losses_follow_the_two_searches(cli, write):
    moves = cli("analyze", write(pgn(BLUNDER)), "--json").json["games"][0]["moves"]
    assert [move["ply"] for move in moves] == list(range(1, 17))
    assert [move["excluded"] for move in moves[:9]] == ["opening"] * 8 + [None]
    assert moves[0]["best_cp"] is None
    assert (moves[10]["played"], moves[10]["counted"]) == ("a4c6", LOSS_CAP)
    assert moves[10]["loss"] == moves[10]["best_cp"] - moves[10]["played_cp"] > 300
    assert moves[11]["best_cp"] > 300  # from Black's side
    assert all(move["loss"] >= 0 for move in moves if not move["excluded"])


def test_only_needed_searches_are_made(stockfish):
    class Counting(Engine):
        searches = 0

        def search(self, *args, **kwargs):
            self.searches += 1
            return super().search(*args, **kwargs)

    with Counting(stockfish) as engine:
        moves = analyse_side(engine, next(read_games(EXAMPLE)).side(True), 4)[4:]
    matches = [move for move in moves if move.best == move.played]
    assert matches and all(move.loss == 0 for move in matches)
    assert engine.searches == len(moves) + sum(move.best != move.played and not move.excluded for move in moves)


def test_mate_is_capped_and_decides_the_position(write):
    (game,) = analyze(write(pgn("30. Kh1 *", FEN="6k1/5ppp/8/8/8/8/8/R5K1 w - - 0 30"))).games
    (move,) = game.moves
    assert (move.best, move.best_cp, move.best_mate, move.excluded, move.loss) == (
        "a1a8",
        SCORE_CAP,
        1,
        "decided",
        None,
    )


def test_chess960_castling_is_searched(write):
    fen = "rk5r/pppppppp/8/8/8/8/PPPPPPPP/RK5R w KQkq - 0 20"
    (game,) = analyze(write(pgn("20. O-O O-O-O *", FEN=fen, Variant="Chess960"))).games
    assert [(move.played, move.loss is not None) for move in game.moves] == [("b1h1", True), ("b8a8", True)]


def test_a_side_scores_the_same_whatever_else_is_searched(write):
    path = write(pgn(BLUNDER))
    alone = analyze(path, player="bo", jobs=1).games[0].moves
    assert alone == analyze(path, jobs=1).games[0].moves[1::2]


def test_annotated_pgn_is_read_back(cli, write, tmp_path):
    source = write(pgn(BLUNDER.replace("e4", "e4 {[%clk 0:09:58]}"), White='A \\"B\\"', WhiteElo=1500))
    assert cli("analyze", source, "--pgn", tmp_path / "out.pgn", "--depth", 8).status == 0
    game = chess.pgn.read_game(io.StringIO((tmp_path / "out.pgn").read_text()))
    blunder = list(game.mainline())[10]
    assert not game.errors and game.headers["WhiteElo"] == "1500"
    assert chess.pgn.NAG_BLUNDER in blunder.nags and len(blunder.parent.variations) == 2
    assert blunder.eval().white().score() < -300 and blunder.next().eval().white().score() < -300
    before, after = next(read_games(source)), next(read_games(tmp_path / "out.pgn"))
    assert (after.white, after.moves, after.clocks) == (before.white, before.moves, before.clocks)


def is_running(pid):
    try:
        os.kill(int(pid), 0)
        return not Path("/proc").is_dir() or ") Z" not in Path(f"/proc/{pid}/stat").read_text()
    except OSError:
        return False


def survivors(folder):
    pids = [pid for file in folder.glob("*.pid") for pid in file.read_text().split()]
    assert pids
    for _ in range(100):
        if not (alive := [pid for pid in pids if is_running(pid)]):
            break
        time.sleep(0.05)
    return alive


@pytest.mark.parametrize("fault", ["die", "hang", "babble"])
def test_failed_engine_is_restarted_and_the_answer_is_the_same(write, faulty_engine, tmp_path, monkeypatch, fault):
    path = write(pgn(BLUNDER))
    expected = analyze(path)
    if fault == "hang":
        monkeypatch.setenv("ELOMETER_ENGINE_TIMEOUT", "5")
    assert analyze(path, engine=faulty_engine(fault), jobs=1) == expected
    assert (tmp_path / "failed").exists() and not survivors(tmp_path)


def test_game_that_keeps_killing_the_engine_is_skipped_alone(write, faulty_engine):
    found = analyze(write(pgn(BLUNDER) + pgn(BLUNDER, Round=2)), engine=faulty_engine("die", 3), player="Ann", jobs=1)
    assert [(skipped.index, skipped.reason) for skipped in found.skipped] == [(1, "engine-failed")]
    assert [analysed.game.index for analysed in found.games] == [2]


def test_engine_that_always_fails_is_an_error(faulty_engine):
    with pytest.raises(EngineError, match="after each restart"):
        analyze(EXAMPLE, engine=faulty_engine("die", 99))


@pytest.mark.parametrize(("stop", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, 143), (signal.SIGHUP, 143)])
def test_interruption_leaves_no_process(faulty_engine, tmp_path, stop, status):
    call = [sys.executable, "-m", "elometer", "analyze", EXAMPLE, "--engine", faulty_engine("hang", 99), "--jobs", "1"]
    process = subprocess.Popen(call, stderr=subprocess.PIPE, preexec_fn=lambda: signal.signal(stop, signal.SIG_DFL))
    while not (tmp_path / "failed").exists():
        assert process.poll() is None
        time.sleep(0.05)
    process.send_signal(stop)
    assert b"Traceback" not in process.communicate(timeout=60)[1]
    assert process.returncode == status and not survivors(tmp_path)


@pytest.mark.skipif(os.name == "nt", reason="makes programs by their mode bits")
def test_engine_is_looked_for_in_order(tmp_path, monkeypatch):
    for name in ("flag", "variable", "stockfish", "usual"):
        (tmp_path / name).touch(0o755)
    monkeypatch.setitem(discovery._USUAL_PLACES, sys.platform, (str(tmp_path / "usu*"),))
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("ELOMETER_ENGINE", str(tmp_path / "variable"))
    found = [discovery.find_engine(str(tmp_path / "flag")), discovery.find_engine()]
    monkeypatch.delenv("ELOMETER_ENGINE")
    found.append(discovery.find_engine())
    monkeypatch.setenv("PATH", str(tmp_path / "nowhere"))
    found.append(discovery.find_engine())
    assert [Path(engine.path).name for engine in found] == ["flag", "variable", "stockfish", "usual"]


def test_doctor_names_the_engine_or_the_cure(cli):
    assert "Stockfish" in cli("doctor").out
    reply = cli("doctor", "--engine", "/no/such/engine", "--json")
    assert reply.status == 1 and "stockfishchess.org" in reply.json["checks"][-1]["advice"]
