"""Open files and game objects give what the same games give from a path."""

import bz2
import datetime
import gzip
import io
import os
import tempfile
import weakref
import zipfile
from dataclasses import replace

import chess
import chess.pgn
import pandas
import pytest
from conftest import BLUNDER, EXAMPLE, SHARED, needs_shared, pgn

import elometer
from elometer import InputError, Log, Scale, TimeControl, UsageError, read_games
from elometer.games.given import opened

LICHESS = {"Site": "https://lichess.org/abcdefgh", "TimeControl": "180+2"}
BOARD = {"Event": "Spring Open", "Site": "Leeds", "Round": 1, "Result": "1-0"}
KINGS = "1. e4 {[%clk 1:30:00]} e5 {[%clk 1:29:10.5]} 2. Ke2 Ke7 3. Kd3 Kd6 4. f4 exf4 5. e5+ Kc6 6. Ke4 1-0"
ODD = "".join(
    [
        pgn(BLUNDER, **LICHESS, WhiteElo=1500, Date="2026.03.01"),
        pgn(KINGS, **BOARD),  # the last move may be the board's signal
        pgn("1. e4 {[%clk 0:05:00]} e5 {[%clk 0:05:00]} 2. Nf3 {[%clk 0:04:58.25]} *", White='Zoë \\"Z\\" \\\\ Ли'),
        pgn("12... Kd7 13. a8=N *", FEN="4k3/P7/8/8/8/8/8/4K3 b - - 0 12"),
        pgn("1. O-O O-O *", Variant="Chess960", FEN="bnqbr1kr/pppppppp/8/8/8/8/PPPPPPPP/BNQBR1KR w KQkq - 0 1"),
        pgn("1-0", Result="1-0", Termination="forfeit"),
        pgn(BLUNDER, Site="Chess.com", TimeControl="1/86400", White="?"),
    ]
)


def chess_games(text):
    stream = io.StringIO(text)
    return iter(lambda: chess.pgn.read_game(stream), None)


def placeless(games):
    return [replace(game, file="", line=0, tags={}) for game in games]


def one(**changes):
    (game,) = read_games(io.StringIO(pgn(BLUNDER, **LICHESS, WhiteElo=1500, Date="2026.03.01")))
    return replace(game, **changes)


def test_our_games_come_back_as_they_were(write):
    games = list(read_games(write(ODD)))
    assert len(games) == 7 and games[1].doubtful == 1 and games[2].timing and games[4].chess960
    assert list(read_games(iter(games))) == games
    assert list(read_games(games[::-2])) == games[::-2] and list(read_games(games[3])) == [games[3]]


def test_python_chess_games_are_read_as_their_file_is(write):
    games = list(read_games(chess_games(ODD)))
    assert placeless(games) == placeless(read_games(write(ODD)))
    assert [(game.file, game.index) for game in games] == [("<games>", index) for index in range(1, 8)]


@needs_shared
def test_every_case_of_the_corpus_comes_back_as_it_was():
    count = 0
    for path in sorted((SHARED / "pgn-cases").rglob("*.pgn")):
        try:
            games = list(read_games(path, Log()))
        except InputError:
            continue
        again = list(read_games(games, Log())) if games else []
        assert [replace(game, tags={}) for game in again] == [replace(game, tags={}) for game in games], path
        count += len(games)
    assert count > 50


def test_an_estimate_is_that_of_the_file():
    expected = elometer.estimate(EXAMPLE, method="instant")
    assert elometer.estimate(read_games(EXAMPLE), method="instant") == expected
    with EXAMPLE.open() as text:
        assert elometer.estimate(text, method="instant") == expected
    (found,), (player,) = (
        elometer.estimate(chess_games(EXAMPLE.read_text()), method="instant").players,
        expected.players,
    )
    assert found == replace(player, per_game=tuple(replace(game, file="<games>") for game in player.per_game))


def test_a_game_moved_to_another_pool_is_rated_there():
    moved = (game.played_in("lichess-classical") for game in read_games(EXAMPLE))
    found = elometer.estimate(moved, method="instant", player="lichess:Example")
    assert found == elometer.estimate(EXAMPLE, method="instant", played_in="lichess-classical")


@pytest.mark.parametrize(
    ("changes", "follows"),
    [
        ({"white": "Cy", "black": None, "white_elo": None, "black_elo": 900}, {}),
        ({"result": "1/2-1/2", "date": datetime.date(2020, 1, 2)}, {}),
        ({"date": None, "file": 'my "own" &nbsp; é', "index": 77, "line": 5}, {}),
        ({"tags": {}}, {}),
        ({"moves": ("e2e4", "e7e5"), "clocks": (3.0, 4000.125, 1.0)}, {"plies": 2, "clocks": (3.0, 4000.125)}),
        ({"time_control": TimeControl(60)}, {"timing": TimeControl(60), "pool": Scale.LICHESS_BULLET}),
        ({"time_control": None, "timing": None}, {}),
        ({"pool": Scale.FIDE}, {"venue": "board"}),
    ],
)
def test_the_fields_of_a_changed_game_count(changes, follows):
    (game,) = read_games(changed := one(**changes))
    assert replace(game, tags={}) == replace(changed, **follows | {"tags": {}})


def test_a_changed_game_is_checked_and_keeps_its_place():
    games = [
        one(),
        one(index=2, line=9, moves=("e2e4", "g8g6")),
        one(index=5),
        one(index=6, fen="8/8/8/8/8/8/8/8 w - - 0 1"),
    ]
    assert list(read_games(games, log := Log())) == games[:1]
    assert [(skipped.file, skipped.index, skipped.reason) for skipped in log.skipped] == [
        ("<file 1>", 2, "illegal-move"),
        ("<file 1>", 5, "duplicate"),
        ("<file 1>", 6, "bad-position"),
    ]
    assert log.skipped[0].line == 9 and "no black knight can go to g6" in log.skipped[0].message


@pytest.mark.parametrize(
    "changes", [{"moves": ("Nf3",)}, {"date": "today"}, {"result": "win"}, {"pool": "x"}, {"index": -1}]
)
def test_a_field_that_no_game_can_have_is_refused(changes):
    with pytest.raises(UsageError, match="game 2 of those given"):
        list(read_games([one(), one(**changes)]))


def test_a_python_chess_game_is_never_judged_on_part_of_its_moves():
    cut, aside = BLUNDER.replace("Qxd3", "Qxh1"), BLUNDER.replace("4. c3", "4. c3 (4. Qh8)")
    built = chess.pgn.Game()
    built.add_variation(chess.Move.from_uci("b1f3"))
    games = [*chess_games(pgn(cut) + pgn(aside) + pgn(Variant="Atomic") + pgn(FEN="x") + pgn("1. e4 -- *")), built]
    assert games[0].errors and games[1].errors
    (whole,) = read_games(games, log := Log())
    assert (whole.index, len(whole.moves)) == (2, 16) and "Qxh1" in log.skipped[0].message
    reasons = {1: "illegal-move", 3: "variant", 4: "bad-position", 5: "null-move", 6: "illegal-move"}
    assert {skipped.index: skipped.reason for skipped in log.skipped} == reasons


def test_its_result_stands_all_the_same(write):
    text = pgn(BLUNDER.replace("Qxd3", "Qxh1"), Event="Cup", WhiteElo=1500, BlackElo=1600, Date="2026.03.01")
    assert elometer.tournament(chess_games(text)).players == elometer.tournament(write(text)).players
    found = elometer.rank(chess_games(text), method="instant")
    assert [(p.name, p.score, p.games_with_moves) for p in found.players] == [("Bo", 1, 0), ("Ann", 0, 0)]


def test_its_comments_stay_with_it():
    game = next(chess_games(pgn(BLUNDER)))
    game.next().comments.append('Mine\n\n[Event "Not a game"]\n1. d4 *')
    (analysed,) = elometer.analyze(game, depth=1, commentary=True).games
    assert len(analysed.game.moves) == 16 and analysed.written.asides[1][0].text.startswith("Mine")


class Pipe(io.RawIOBase):
    """It gives a few bytes at a time, and cannot seek."""

    def __init__(self, data):
        self.rest = io.BytesIO(data)

    def read(self, size):
        return self.rest.read(min(size, 7))


def zipped(data):
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
        archive.writestr("a.pgn", data)
    return stream.getvalue()


@pytest.mark.parametrize(
    "opener",
    [
        lambda data, _: io.StringIO(data.decode()),
        lambda data, _: io.StringIO("\ufeff" + data.decode().replace("\n", "\r\n")),
        lambda data, _: io.BytesIO(data.decode().encode("utf-16")),
        lambda data, _: io.BytesIO(bz2.compress(data)),
        lambda data, _: Pipe(zipped(data)),
        lambda data, _: zipfile.ZipFile(io.BytesIO(zipped(data))).open("a.pgn"),  # noqa: SIM115
        lambda data, write: write(gzip.compress(data), "b").open("rb"),
        lambda data, write: gzip.open(write(gzip.compress(data), "b")),  # noqa: SIM115
        lambda data, write: gzip.open(write(gzip.compress(data), "b"), "rt", encoding="utf-8"),  # noqa: SIM115
        lambda data, write: write(data, "b").open(encoding="ascii", errors="surrogateescape"),
        lambda data, write: os.fdopen(os.open(write(data, "b"), os.O_RDONLY), "rb"),
    ],
)
def test_any_open_file_is_read_and_left_open(write, opener):
    with opener(ODD.encode(), write) as file:
        games = [replace(game, file="") for game in read_games(file)]
        assert games == [replace(game, file="") for game in read_games(write(ODD))] and not file.closed


@pytest.mark.parametrize("mode", ["r", "rb"])
def test_an_open_file_is_read_from_where_it_stands_and_once(write, mode):
    with write(pgn(White="A") + pgn(White="B")).open(mode) as file:
        assert [game.white for game in read_games(file)] == ["A", "B"]
        with pytest.raises(UsageError, match=r"games\.pgn has been read to its end"):
            next(read_games(file))
        file.seek(len(pgn(White="A")))
        assert [game.white for game in read_games(file)] == ["B"]


def test_a_mix_is_read_in_order(write):
    first, second = chess_games(pgn(White="A") + pgn(White="E"))
    path, files = write(pgn(White="B")), [io.StringIO(pgn(White=name)) for name in "CD"]
    games = read_games([first, path, iter(files), [[second]], one(file="mine", index=9)])
    assert [(game.white, game.file, game.index) for game in games] == [
        ("A", "<games>", 1),
        ("B", str(path), 1),
        ("C", "<file 1>", 1),
        ("D", "<file 2>", 1),
        ("E", "<games>", 2),
        ("Ann", "mine", 9),
    ]


def test_games_are_not_held_and_the_copy_is_removed(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    alive, most = weakref.WeakSet(), []

    def games():
        for _ in range(50):
            alive.add(game := chess.pgn.Game())
            most.append(len(alive))
            yield game

    with opened(games()) as (source,):
        assert source.size and max(most) <= 3
    assert not list(tmp_path.iterdir())


def closed():
    (file := io.StringIO(pgn())).close()
    return file


def spent(games):
    list(games)
    return games


@pytest.mark.parametrize(
    ("make", "kind"),
    [
        (lambda: pandas.DataFrame({"moves": ["e4 e5"]}), "frame"),
        (lambda: pgn().encode(), "bytes"),
        (pgn, "text"),
        (lambda: pgn().splitlines(), "text"),
        (lambda: "1. e4 e5 2. Nf3", "text"),
        (closed, "closed"),
        (lambda: spent(game for game in [one()]), "spent"),
        (lambda: [EXAMPLE, spent(read_games(EXAMPLE))], "spent"),
        (lambda: iter([]), "nothing"),
        (lambda: [one(), None], "wrong-type"),
        (lambda: {"a.pgn": 1}, "wrong-type"),
        (chess.Board, "board"),
        (lambda: next(chess_games(pgn())).end(), "node"),
        (lambda: io.TextIOWrapper(io.BytesIO(gzip.compress(b"1. e4")), "utf-8"), "not-text"),
        (lambda: gzip.GzipFile(fileobj=io.BytesIO(gzip.compress(ODD.encode())[:99])), "unreadable"),
    ],
)
def test_what_is_no_input_is_named(make, kind):
    with pytest.raises(elometer.ElometerError) as error:
        elometer.estimate(make(), method="instant")
    assert error.value.note.kind == f"given.{kind}"


def test_a_wrong_keyword_does_not_use_up_the_games():
    games = read_games(EXAMPLE)
    with pytest.raises(UsageError):
        elometer.estimate(games, method="quick")
    assert len(list(games)) == 20


def test_an_error_of_the_callers_own_stays_theirs():
    with pytest.raises(ValueError, match="invalid literal"):
        elometer.estimate(one(index=int(text)) for text in "1x")


def test_our_tag_in_a_file_of_somebody_else_does_nothing(write):
    with opened(one(file="elsewhere")) as (source,):
        (game,) = read_games(path := write(source.path.read_bytes()))
    assert game.file == str(path)


def test_tables_can_be_open_files_too(write):
    games, players = "white,black,result\nAnn,Bo,1-0\nBo,Cy,1-0\n", "name,rating\nAnn,1800\nBo,1700\nCy,1500\n"
    paths = write(games, "games.csv"), write(players, "players.csv")
    for run in (elometer.tournament, elometer.rank):
        expected = run(paths[0], players=paths[1]).players
        assert run(io.StringIO(games), players=io.BytesIO(players.encode())).players == expected
        assert run([io.StringIO(games), io.StringIO(players)]).players == expected
        with pytest.raises(UsageError, match="one path or one open file"):
            run(paths[0], players=paths)


def test_calc_takes_played_games_and_says_which_they_were(write):
    tags = {"WhiteElo": 1600, "BlackElo": 1800, **LICHESS}
    path = write(pgn("1. d4 d5 *", **tags) + pgn("1. e4 e5 1-0", **tags))
    expected = elometer.calc(games=path, player="Ann", k=20)
    assert (expected.new_rating, expected.played[0].game.index, expected.skipped[0].reason) == (1615, 2, "unfinished")
    with path.open("rb") as file:
        assert elometer.calc(None, file, player="Ann", k=20) == expected
    assert elometer.calc(files=read_games(path), player="Ann", k=20) == expected
    assert elometer.calc(1600, iter(["1800:1", "1800:0\n1800:1"]), k=20).score == 2
