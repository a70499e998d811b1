"""`estimate` on files as users bring them: with tags missing or wrong, with repeats, and under several names."""

import datetime
import re
from statistics import fmean

import pytest
from conftest import EXAMPLE, SHARED, example_games, needs_shared, pgn
from test_estimate import numbers

import elometer
from elometer import Scale, estimate
from elometer.games.model import TimeControl
from elometer.games.time_control import from_clocks

GAMES = example_games()
TEXT, FEW = "".join(GAMES), "".join(GAMES[:4])
HISTORY = SHARED / "games" / "samples" / "chesscom-history.pgn.zst"


def without(text, *tags):
    return re.sub(rf'\[({"|".join(tags)}) "[^"]*"\]\n', "", text)


def bare(text):
    return re.sub(r"\{[^}]*\}", "", without(text, "Event", "Site", "Link", "TimeControl"))


@pytest.fixture
def rate(write):
    def rate(text, **flags):
        (player,) = estimate(write(text), **{"method": "instant", **flags}).players
        return player

    return rate


@pytest.mark.parametrize(
    ("white", "black", "control"),
    [
        ([600, 598.5, 590], [600, 596, 595.9], TimeControl(600)),
        ([180, 181, 182, 176], [180, 182, 170, 171], TimeControl(180, 2)),
        ([909.9, 917.1, 920], [907.3, 915, 899], TimeControl(900, 10)),
        ([59.9, 59.1], [59.2, 58], TimeControl(60)),
        ([5430, 5455, 5400], [5410, 5432, 5100], TimeControl(5400, 30)),
        ([300, 290, 305, 280], [300, 296, 291, 288], TimeControl(300)),  # a gift of fifteen seconds
        ([90, 88, 85], [180, 177, 170], TimeControl(180)),  # one side went berserk
        ([259200, 250000], [259200, 200000], TimeControl(259200, daily=True)),
        ([600, 600, 600], [600, 600, 600], None),
        ([None, None], [None, None], None),
    ],
)
def test_the_clocks_tell_the_time_control(white, black, control):
    assert from_clocks([clock for pair in zip(white, black, strict=True) for clock in pair]) == control


def test_a_missing_time_control_changes_nothing_where_there_are_clocks(rate, write):
    assert rate(without(TEXT, "TimeControl")) == rate(TEXT)
    blitz = pgn("1. e4 {[%clk 0:03:00]} e5 {[%clk 0:03:00]} 2. d4 {[%clk 0:02:58]} *", Site="https://lichess.org/x")
    (game,) = elometer.read_games(write(blitz))
    assert (game.pool, game.time_control) == (Scale.LICHESS_BLITZ, None)


def test_less_information_gives_a_wider_range_and_says_how_to_mend_it(rate):
    players = [rate(text) for text in (TEXT, without(TEXT, "Site"), bare(TEXT))]
    full, no_site, nothing = (player.high - player.low for player in players)
    assert full < no_site and full < nothing
    assert [player.scale for player in players] == [Scale.CHESSCOM_RAPID] * 3
    assert [bool(player.note and "--played-in" in player.note) for player in players] == [False, True, True]


def test_played_in_stands_for_missing_or_wrong_tags(rate, cli, write):
    lichess = rate(TEXT.replace("Chess.com", "https://lichess.org/x"))
    assert rate(TEXT, played_in="lichess-rapid") == rate(without(TEXT, "Site"), played_in="Lichess-Rapid") == lichess
    reply = cli("insights", write(TEXT), "--played-in", "lichess-rapid", "--method", "instant", "--json").json
    assert (reply["estimate"]["scale"], reply["estimate"]["rating"]) == ("lichess-rapid", lichess.rating)
    assert cli("estimate", EXAMPLE, "--played-in", "park").status == 2


@pytest.mark.parametrize("tags", ['[Event "City Open"]\n[TimeControl "180+2"]\n', '[Event "City Blitz Open"]\n'])
def test_a_fast_game_over_the_board_widens_the_range(rate, tags):
    slow, fast = (
        rate(bare(TEXT).replace("[White ", f'{own}[Site "Town"]\n[White '), scale="uscf")
        for own in ('[Event "City Open"]\n', tags)
    )
    assert fast.high - fast.low > slow.high - slow.low and "rapid and blitz" in fast.note


@pytest.mark.parametrize("method", ["instant", "acpl"])
def test_the_same_moves_count_once_however_the_tags_are_spelt(write, method):
    copies = re.sub(r"\{[^}]*\}", "", FEW).replace("Simulated", "Sim ").replace("2026.03", "2026.04")
    (once,) = estimate(write(FEW), method=method, depth=2).players
    for text in (FEW + copies, copies + FEW):
        found = estimate(write(text), method=method, depth=2)
        assert numbers(found.players[0]) == numbers(once)
        assert [skipped.reason for skipped in found.skipped] == ["duplicate"] * 4


def test_several_names_are_one_player(rate, cli, write):
    renamed = write("".join(GAMES[:2]) + "".join(GAMES[2:4]).replace("Example", "Alias"), "two.pgn")
    reply = cli("estimate", renamed, "--player", "Example", "--player", "alias", "--method", "instant", "--json")
    assert [(own["name"], own["games"], own["rating"]) for own in reply.json["players"]] == [
        ("Example", 4, rate(FEW).rating)
    ]


def test_dates_and_pool_choose_the_games(rate, cli, write):
    chosen = rate(TEXT, since=datetime.date(2026, 3, 2), until=datetime.date(2026, 3, 4))
    assert numbers(chosen) == numbers(rate("".join(GAMES[1:4])))
    mixed = FEW + "".join(GAMES[4:7]).replace("Chess.com", "https://lichess.org/x")
    assert [(own.scale, own.games) for own in rate(mixed, pool="lichess-rapid").parts] == [("lichess-rapid", 3)]
    reply = cli("estimate", write(TEXT), "--since", "2027-01-01", "--method", "instant")
    assert reply.status == 1 and "of 20 games, none is from 2027-01-01" in reply.err


def test_periods_keep_the_contract(cli):
    (player,) = cli("estimate", EXAMPLE, "--method", "instant", "--json").json["players"]
    expected = {"from": "2026-03-01", "to": "2026-03-20", "games": 20} | {
        k: player[k] for k in ("rating", "low", "high")
    }
    assert [{key: period[key] for key in expected} for period in player["periods"]] == [expected]


def test_one_set_of_games_has_one_acpl(cli, write):
    path = write("".join(GAMES[:2]) + GAMES[2].replace("Chess.com", "https://lichess.org/x"))
    best, by_acpl = (estimate(path, method=method).players[0] for method in ("best", "acpl"))
    insights = cli("insights", path, "--mistakes", 0, "--json").json
    moves = [move for game in elometer.analyze(path, player="Example").games for move in game.moves]
    counted = [move.counted for move in moves if move.counted is not None]
    shown = {best.acpl, by_acpl.acpl, insights["estimate"]["acpl"], insights["second_opinion"]["acpl"]}
    assert shown == {round(sum(counted) / len(counted), 1)}
    assert insights["estimate"]["rating"] == best.rating


@needs_shared
def test_a_beginner_over_the_board_is_at_the_floor(cli):
    early = [
        HISTORY,
        "--since",
        "2022-02-01",
        "--until",
        "2022-02-28",
        "--pool",
        "chesscom-rapid",
        "--method",
        "instant",
    ]
    (online,) = cli("estimate", *early, "--json").json["players"]
    early = [word for word in early if word not in ("--pool", "chesscom-rapid")]
    (board,) = cli("estimate", *early, "--played-in", "fide", "--json").json["players"]
    assert online["rating"] < 800 and board["rating"] == 1400
    assert board["equivalents"]["chesscom-rapid"] == pytest.approx(online["rating"], abs=300)
    assert "plays like 1400 or below at FIDE" in cli("estimate", *early, "--played-in", "fide").out


@needs_shared
def test_a_field_of_amateurs_is_neither_flattered_nor_weak_in_the_endgame():
    event = SHARED / "games" / "samples" / "open-broadcast.pgn.zst"
    tags = {game.white: game.white_elo for game in elometer.read_games(event, elometer.Log())}
    players = [own for own in estimate(event, method="instant", min_games=6).players if tags.get(own.name)]
    assert abs(fmean(own.rating - tags[own.name] for own in players)) < 70
    assert abs(fmean(own.phases[-1].rating - own.rating for own in players if len(own.phases) == 3)) < 25
