"""`elometer estimate`, end to end."""

import dataclasses
import functools
import re
import subprocess
import sys

import pytest
from conftest import BLUNDER, EXAMPLE, SHARED, example_games, needs_shared, pgn

import elometer
from elometer import estimate
from elometer.engine import discovery
from elometer.engine.uci import Engine

METHODS = ["best", "acpl", "instant"]
GAMES = example_games()
FEW = "".join(GAMES[:4])


def numbers(player):
    """All of an estimate that does not name a player or a place in a file."""
    games = sorted((game.rating, game.moves) for game in player.per_game)
    return dataclasses.replace(player, name="", per_game=games)


@pytest.mark.parametrize("method", METHODS)
def test_json_keeps_the_contract(cli, write, method):
    reply = cli(
        "estimate", write(FEW + pgn(White="Example", Variant="Atomic")), "--method", method, "--no-cache", "--json"
    )
    (player,) = reply.json["players"]
    assert (player["name"], player["method"], player["scale"], player["games"]) == (
        "Example",
        method,
        "chesscom-rapid",
        4,
    )
    assert player["low"] < player["rating"] < player["high"] and player["moves"] > 50
    assert player["confidence"] in ("low", "medium")
    assert (player["acpl"] is None) == (method == "instant")
    assert set(player["equivalents"]) == set(elometer.Scale) - {"chesscom-rapid"}
    assert [game["index"] for game in player["per_game"]] == [1, 2, 3, 4]
    assert {"file", "rating", "acpl"} <= player["per_game"][0].keys()
    assert [(skipped["index"], skipped["reason"]) for skipped in reply.json["skipped"]] == [(5, "variant")]


@pytest.mark.parametrize("method", METHODS)
def test_tags_order_jobs_and_company_change_nothing(write, method):
    (plain,) = estimate(write(FEW), method=method, jobs=1).players
    disguised = "".join(reversed(GAMES[:4])).replace("Example", "Other")
    disguised = re.sub(r'\[Result ".*"\]', '[WhiteElo "2800"]\n[BlackElo "300"]\n[WhiteTitle "GM"]', disguised)
    crowd = estimate(write(disguised), method=method, all_players=True, jobs=3).players
    assert [numbers(player) for player in crowd if player.name == "Other"] == [numbers(plain)]


def test_opponents_clock_is_not_read(write):
    (plain, _) = sorted(estimate(write(GAMES[0]), method="instant").players, key=lambda player: player.name)
    clocks = iter(range(1000))
    changed = re.sub(r"clk\s+[\d:.]+", lambda found: "clk 0:00:01" if next(clocks) % 2 else found[0], GAMES[0])
    assert numbers(estimate(write(changed), method="instant", player="Example").players[0]) == numbers(plain)


def test_acpl_is_the_mean_of_what_analyze_counts(write):
    path = write(GAMES[0])
    counted = [
        m.counted for m in elometer.analyze(path, player="Example", depth=7).games[0].moves if m.counted is not None
    ]
    (player,) = estimate(path, player="Example", method="acpl", depth=7).players
    assert (player.acpl, player.moves) == (round(sum(counted) / len(counted), 1), len(counted))


def test_more_games_narrow_the_range(write):
    one, many = (estimate(path, player="example", method="instant").players[0] for path in (write(GAMES[0]), EXAMPLE))
    assert many.high - many.low < 0.7 * (one.high - one.low)
    assert one.confidence == "low" != many.confidence


@pytest.mark.parametrize(
    ("text", "flags", "names"),
    [
        (pgn(BLUNDER), {}, {"Ann", "Bo"}),
        (BLUNDER, {}, {"White", "Black"}),
        (pgn(BLUNDER) + pgn(BLUNDER, White="Cy", Black="ANN"), {}, {"ANN"}),
        (pgn(BLUNDER) + pgn(BLUNDER, White="Cy", Black="?"), {}, {"Ann", "Bo", "Cy"}),
        (pgn(BLUNDER, Black="?"), {"all_players": True}, {"Ann"}),
        (pgn(BLUNDER) + pgn(BLUNDER, Black="Cy"), {"all_players": True, "min_games": 2}, {"Ann"}),
    ],
)
def test_whose_games(write, text, flags, names):
    assert {player.name for player in estimate(write(text), method="instant", **flags).players} == names


def test_wrong_player_lists_the_closest(cli):
    reply = cli("estimate", EXAMPLE, "--player", "exmaple")
    assert (reply.status, reply.out) == (1, "") and "Closest: Example" in reply.err


@pytest.mark.parametrize("method", METHODS)
def test_nothing_to_judge_gives_no_number(write, method):
    found = estimate(write(pgn()), method=method)
    assert [(player.rating, "nothing to judge" in player.note) for player in found.players] == [(None, True)] * 2
    assert {skipped.reason for skipped in found.skipped} == {"nothing-to-judge"}


def test_mixed_pools_say_how_each_counted(cli, write):
    mixed = write(FEW + GAMES[4].replace("Chess.com", "https://lichess.org/x"))
    (player,) = cli("estimate", mixed, "--method", "instant", "--json").json["players"]
    assert [(part["scale"], part["games"]) for part in player["parts"]] == [("chesscom-rapid", 4), ("lichess-rapid", 1)]
    assert sum(part["share"] for part in player["parts"]) == pytest.approx(1, abs=0.002)
    assert "How each part counted" in cli("estimate", mixed, "--method", "instant").out


def test_another_scale_is_the_equivalent_with_a_wider_range():
    (home,), (moved,) = (estimate(EXAMPLE, method="instant", scale=scale).players for scale in (None, "chesscom-blitz"))
    assert (moved.scale, moved.rating) == ("chesscom-blitz", home.equivalents["chesscom-blitz"])
    assert moved.high - moved.low > home.high - home.low


def test_unusual_starts_count_only_for_want_of_others(write):
    odds = pgn(BLUNDER, White="Example", FEN="rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/1NBQKBNR w Kkq - 0 1")
    (alone,) = estimate(write(odds), method="instant", player="Example").players
    assert alone.confidence == "low" and "set-up" in alone.note
    found = estimate(write(FEW + odds), method="instant")
    assert (found.players[0].games, [skipped.reason for skipped in found.skipped]) == (4, ["unusual-start"])


def test_without_an_engine_best_falls_back_and_acpl_fails(cli, write, monkeypatch):
    monkeypatch.delenv("ELOMETER_ENGINE", raising=False)
    monkeypatch.setenv("PATH", "")
    monkeypatch.setitem(discovery._USUAL_PLACES, sys.platform, ())
    reply = cli("estimate", write(FEW), "--json")
    assert (reply.status, reply.json["players"][0]["method"]) == (0, "instant")
    assert "instant" in reply.err and "stockfishchess.org" in reply.err
    assert cli("estimate", write(FEW), "--method", "acpl").status == 1


@pytest.mark.parametrize(
    ("args", "status", "phrase"),
    [
        (["nowhere.pgn"], 1, "nowhere.pgn: no such file"),
        ([EXAMPLE, "--depth", "0"], 2, "depth"),
        ([EXAMPLE, "--jobs", "-1"], 2, "jobs"),
        ([EXAMPLE, "--scale", "elo"], 2, "chesscom-rapid"),
        ([EXAMPLE, "--min-games", "99"], 1, "99"),
        ([EXAMPLE, "--engine", "/no/engine"], 1, "/no/engine"),
    ],
)
def test_failure_is_one_clear_message(cli, args, status, phrase):
    reply = cli("estimate", *args)
    assert (reply.status, reply.out, reply.err.count("\n")) == (status, "", 1) and phrase in reply.err


@pytest.mark.parametrize("command", [["games"], ["analyze"], ["estimate", "--method", "instant"]])
def test_names_stay_text_in_the_terminal(cli, write, command):
    out = cli(*command, write(pgn(BLUNDER, White="[red]:smile:\x1b[2J"))).out
    assert "[red]:smile:" in out and "\x1b" not in out


def test_light_commands_import_nothing_heavy():
    code = "import sys; from elometer.cli.main import main; main(sys.argv[1:]); assert 'numpy' not in sys.modules"
    for args in (["games", EXAMPLE], ["convert", "1500", "--from", "fide"]):
        subprocess.run([sys.executable, "-c", code, *args], check=True, capture_output=True)


def test_every_public_name_exists():
    assert all(getattr(elometer, name).__name__ == name for name in elometer.__all__)


@needs_shared
@pytest.mark.parametrize(
    ("sample", "scale"),
    [
        ("chesscom-beginner.pgn", "chesscom-rapid"),
        ("lichess-club.pgn", "lichess-rapid"),
        ("open-broadcast.pgn.zst", "fide"),
    ],
)
def test_real_exports_land_on_their_scale(sample, scale):
    players = estimate(SHARED / "games" / "samples" / sample, method="instant").players
    assert {player.scale for player in players} == {scale}


@pytest.mark.parametrize("method", ["best", "instant"])
def test_an_engines_play_gets_no_confident_number(write, stockfish, method):
    (player,) = estimate(write(engine_games(stockfish)), method=method).players
    assert player.confidence == "low" and "engine" in player.note and not player.habits
    assert "engine" not in (estimate(EXAMPLE, method="instant").players[0].note or "")


@functools.cache
def engine_games(stockfish):
    texts = []
    with Engine(stockfish) as engine:
        for game in list(elometer.read_games(EXAMPLE))[:12]:
            moves, board = list(game.moves[:8]), game.board()
            for move in moves:
                board.push_uci(move)
            while len(moves) < 80 and not board.is_game_over():
                moves.append(engine.search("startpos moves " + " ".join(moves), 8).move)
                board.push_uci(moves[-1])
            texts.append(pgn(" ".join(moves), Black="Ann", Site="https://lichess.org/x", TimeControl="180"))
    return "".join(texts)
