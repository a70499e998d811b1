"""Games that come as the sites' JSON, or as the rows of a table."""

import gzip
import json

import pytest
from fake_sites import START, chesscom_game, lichess_game

from elometer import Log, read_games
from elometer.games.model import TimeControl
from elometer.games.tags import is_casual
from elometer.io import limits

LICHESS = [lichess_game(number, "Ann", START) for number in (2, 4, 6)]
CHESSCOM = [chesscom_game(number, "Ann", START) for number in (2, 4, 6)]
OPENING = ("e2e4", "e7e5", "g1f3")


def lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


@pytest.fixture
def read(write):
    def games_and_skips(content):
        games = list(read_games(write(content), log := Log()))
        return games, [(skipped.index, skipped.line, skipped.reason) for skipped in log.skipped]

    return games_and_skips


@pytest.mark.parametrize(("records", "pool"), [(LICHESS, "lichess-blitz"), (CHESSCOM, "chesscom-rapid")])
@pytest.mark.parametrize(
    "form",
    [
        lines,
        json.dumps,
        lambda records: f"```json\n{lines(records)}```",
        lambda records: json.dumps({"user": "Ann", "games": records}, indent=2).encode("utf-16"),
        lambda records: json.dumps([{"games": records[:1]}, {"games": []}, {"games": records[1:]}]),
        lambda records: gzip.compress(json.dumps({"games": records}).encode()),
    ],
)
def test_the_sites_json_in_any_wrapping(records, pool, form, read):
    games, skipped = read(form(records))
    assert [(game.black, game.result, game.pool) for game in games] == [(f"Rival{n}", "1-0", pool) for n in (2, 4, 6)]
    assert not skipped and all(len(game.moves) == len(game.clocks) == 40 for game in games)


def test_a_bad_record_costs_only_itself(read):
    aborted = lichess_game(8, "Ann", START, status="aborted", winner=None)
    odd = [aborted, {**LICHESS[0], "players": {}}, {"note": "x" * limits.RECORD}, {"error": "Not found"}]
    games, skipped = read(lines(LICHESS[:1]) + lines(LICHESS[1:2])[:200] + "\n" + lines([*odd, LICHESS[2]]))
    assert [(game.index, game.line) for game in games] == [(1, 1), (7, 7)]
    assert skipped == [(n, n, "aborted" if n == 3 else "bad-record") for n in range(2, 7)]


def test_a_month_on_one_long_line_is_read_up_to_its_cut(read, monkeypatch):
    monkeypatch.setattr(limits, "RECORD", 5000)
    games, skipped = read(json.dumps({"games": [chesscom_game(n, "Ann", START) for n in range(30)]})[:-500])
    assert (len(games), skipped) == (29, [(30, 1, "bad-record")])


def test_a_game_in_progress_is_no_draw(read):
    assert read(lines([lichess_game(2, "Ann", START, status="started", winner=None)]))[0][0].result == "*"


@pytest.mark.parametrize(
    "text",
    [
        "White,Black,WhiteElo,Result,TimeControl,AN\nAnn,Bo,1500,1-0,600+5,1. e4 e5 2. Nf3 1-0\n",
        "My games\n\nMoves;White player;Black player;White rating;Winner;TC\ne4 e5 Nf3;Ann;Bo;1.500;Ann;10+5\n;;;;;\n",
        "white_id\tblack_id\twhite_rating\twinner\tincrement_code\tmoves\nAnn\tBo\t1500\twhite\t10+5\te4 e5 Nf3\n",
        "white,black,white_elo,result,time_control,moves\nAnn,Bo,1500.0,1,600+5,\"['e2e4', 'e7e5', 'g1f3']\"\n",
        "white_username,black_username,white_rating,white_result,time_control,fen,moves,pgn\n"
        'ann,Bo,1500,win,600+5,8/8/8/8/8/8/8/K6k w - -,2,"[Event ""x""]\n[White ""Ann""]\n\n1. e4 e5 2. Nf3\n"\n',
        '{"white": "Ann", "black": "Bo", "whiteElo": 1500, "result": 1, "tc": "600+5", "moves": ["e4", "e5", "Nf3"]}',
    ],
)
def test_tables_of_moves(text, read):
    (game,), skipped = read(text)
    assert (game.white, game.black, game.white_elo, game.result, game.moves) == ("Ann", "Bo", 1500, "1-0", OPENING)
    assert game.time_control == TimeControl(600, 5) and not skipped


def test_a_bad_row_costs_only_itself(read):
    rows = ["white,rated,created_at,moves", "Lee, Ann,,,e4", "Bo,,,e4 e4", "Cy,FALSE,1.7672256E+12,e4", "Total,,,"]
    (game,), skipped = read("\n".join(rows))
    assert (game.white, str(game.date), is_casual(game.tags)) == ("Cy", "2026-01-01", True)
    assert skipped == [(1, 2, "bad-record"), (2, 3, "illegal-move"), (4, 5, "bad-record")]


@pytest.mark.parametrize("title", ["Date, moves, result", '{"source": "club"}'])
def test_a_title_does_not_make_pgn_a_table(title, read):
    assert read(f'{title}\n\n[White "Ann"]\n\n1. e4 e5 2. Nf3 *')[0][0].moves == OPENING
