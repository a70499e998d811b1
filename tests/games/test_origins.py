"""What the programs, boards and sites that write games mean by them."""

import pytest
from conftest import pgn

from elometer import Log, read_games
from elometer.games.outcomes import speed_of
from elometer.games.pgn import notation
from elometer.games.tags import is_casual
from elometer.players.player_games import with_ratings

RELAYED = {"Site": "Chess.com", "Round": "3", "Link": "https://www.chess.com/events/open/03/a-b"}
OPEN = {"Event": "Town Open", "Site": "Town", "Round": "1"}
KINGS = "1. e3 e6 2. Ke2 Ke7 3. Kd3 Kd6 4. a3 a6"


@pytest.fixture
def game(write):
    return lambda *moves, **tags: next(read_games(write(pgn(*moves, **tags)), Log()), None)


@pytest.mark.parametrize(
    ("tags", "pool"),
    [
        ({**RELAYED, "Event": "Town Open", "TimeControl": "5400+30"}, "fide"),
        ({**RELAYED, "Event": "National Blitz", "TimeControl": "180+2"}, "fide"),
        ({**RELAYED, "Event": "Friday Blitz", "TimeControl": "180"}, "chesscom-blitz"),
        ({**RELAYED, "Event": "Online Cup", "TimeControl": "900+10"}, "chesscom-rapid"),
        ({"Site": "Chess.com", "Round": "2", "TimeControl": "40/7200:3600"}, "fide"),
        ({**OPEN, "Site": "https://view.livechesscloud.com/x"}, "fide"),
        ({"Site": "Chess.com", "Round": "2", "TimeControl": "5400+30"}, "fide"),
        ({**OPEN, "Site": "Nibbler"}, "chesscom-rapid"),
        ({**OPEN, "GameStartTime": "2026-01-01T10:00:00"}, "chesscom-rapid"),
        ({**OPEN, "Site": "Lucas Chess R 2.20"}, "chesscom-rapid"),
        ({**OPEN, "GameDuration": "00:01:02"}, "chesscom-rapid"),
        ({**OPEN, "WhiteType": "program"}, "chesscom-rapid"),
        ({**OPEN, "Event": "Fritz Memorial"}, "fide"),
        ({"Site": "Chess.com", "Date": "2020.08.31", "TimeControl": "600"}, "chesscom-blitz"),
        ({"Site": "Chess.com", "Date": "2020.08.31", "TimeControl": "900"}, "chesscom-rapid"),
        ({"Site": "Chess.com", "Date": "2020.10.01", "TimeControl": "600"}, "chesscom-rapid"),
    ],
)
def test_pool(tags, pool, game):
    assert game(**tags).pool == pool


@pytest.mark.parametrize(
    ("tags", "base"),
    [
        ({"TimeControl": "20+0.2"}, 20),
        ({"TimeControl": "40/20", "Event": "cutechess run"}, 20),
        ({"TimeControl": "20+1", "GameDuration": "00:01:02"}, 20),
        ({"TimeControl": "20+1"}, 1200),
    ],
)
def test_engines_count_in_seconds(tags, base, game):
    assert game(**OPEN | tags).time_control.base == base


@pytest.mark.parametrize(
    ("event", "speed"),
    [
        *[(f"{town} Open", "standard") for town in ("Cedar Rapids", "Rapid City", "Rapidan", "Blitzstein")],
        *[(event, "rapid") for event in ("Town Rapidplay", "Rapid City Rapid", "Open Rápido", "Schnellschach-Open")],
        *[(event, "blitz") for event in ("Cedar Rapids Blitz", "Blitzturnier", "Weihnachtsblitz")],
    ],
)
def test_speed_in_an_events_name(event, speed, game):
    assert speed_of(game(**OPEN | {"Event": event})) == speed


def test_games_against_the_coach_or_the_computer_are_not_rated():
    found = [{"event": "Play vs Coach"}, {"event": "vs Computer"}, {"link": "https://www.chess.com/game/computer/1"}]
    assert all(map(is_casual, found)) and not is_casual({"event": "Juniors vs Coaches"})


@pytest.mark.parametrize("games_before_compiling", [0, 1000])
@pytest.mark.parametrize(
    ("moves", "tags", "plies"),
    [
        ("1. e4 e5 2. Kd5 1-0", OPEN, 2),
        ("1. e4 e5 2. Kd4 Kd5 1/2-1/2", OPEN, 2),
        ("1. e3 e6 2. Ke2 a6 3. Kd3 a5 4. Kd4 Ke5 0-1", OPEN, 6),
        ("1. e4 e5 2. Kd5 d6 1-0", OPEN, None),
        ("1. e4 e5 2. Kc5 1-0", OPEN, None),
        ("1. e4 e5 2. Kd5 1-0", {"Site": "Chess.com"}, None),
    ],
)
def test_an_impossible_last_king_move_signals_the_result(moves, tags, plies, games_before_compiling, game, monkeypatch):
    monkeypatch.setattr(notation, "_games_before_compiling", games_before_compiling)
    found = game(moves, **tags, Result=moves.split()[-1])
    assert (found and len(found.moves)) == plies


@pytest.mark.parametrize(
    ("result", "tags", "judged"), [("1-0", {"ePGN": "0.1"}, 8), ("0-1", {"ePGN": "0.1"}, 9), ("1-0", {}, 9)]
)
def test_a_possible_signal_is_kept_but_not_judged(result, tags, judged, game):
    found = game(f"{KINGS} 5. Ke4 {result}", **OPEN, **tags, Result=result)
    assert (len(found.moves), len(found.side(True).moves)) == (9, judged)


@pytest.mark.parametrize(("clock", "judged"), [("", 8), ("{[%clk 1:00:00]}", 8), ("{[%clk 0:59:00]}", 9)])
def test_a_pressed_clock_shows_that_a_move_was_played(clock, judged, game):
    moves = KINGS.replace("a3", "a3 {[%clk 1:00:00]}")
    assert len(game(f"{moves} 5. Ke4 {clock} 1-0", **OPEN).side(True).moves) == judged


@pytest.mark.parametrize(
    ("moves", "tag", "result"),
    [
        ("1. e4 e5 {1-0}", "*", "1-0"),
        ("1. e4 e5 {0-1} *", "*", "0-1"),
        ("1. e4 e5 * {½-½}", "?", "1/2-1/2"),
        ("1. e4 e5 { [%clk 0:01:00] } { 1-0 Black resigns. } *", "*", "1-0"),
        ("1. e4 e5 {1-0} *", "0-1", "0-1"),
        ("1. e4 e5 {1-0} 0-1", "*", "0-1"),
        ("1. e4 {1-0} e5 *", "*", "*"),
        ("1. e4 e5 (1... c5 {1-0}) *", "*", "*"),
        ("1. e4 e5 {0.5} *", "*", "*"),
        ("1. e4 e5 {1-0 in an earlier game} *", "*", "*"),
    ],
)
def test_a_closing_comment_gives_the_result_where_nothing_else_does(moves, tag, result, game):
    assert game(moves, Result=tag).result == result


@pytest.mark.parametrize(("own", "opponents"), [((1200, 1200, 1200), 1200), ((1208, 1216, 1224), 1208)])
def test_chesscom_tags_are_taken_back_only_if_results_move_them(own, opponents, write):
    games = (
        pgn("1. e4 e5 1-0", Site="Chess.com", Black=f"B{n}", WhiteElo=elo, BlackElo=1200) for n, elo in enumerate(own)
    )
    assert with_ratings([(game, True) for game in read_games(write("".join(games)))])[0].opponent_rating == opponents
