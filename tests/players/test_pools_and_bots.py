"""Choosing games by pool, and leaving out those of bots."""

import io
import json

import pytest
from conftest import example_games, pgn

import elometer
from elometer.games.bots import has_bot

BLITZ = {"Site": "https://lichess.org/abcdefgh", "TimeControl": "180+2"}
KINDS = [BLITZ, BLITZ | {"BlackTitle": "BOT"}, BLITZ | {"TimeControl": "60+0"}, BLITZ | {"TimeControl": "600+0"}]
GAMES = "".join(
    pgn(game.partition("\n\n")[2].rsplit(maxsplit=1)[0] + " 1-0", Black=f"B{n}", WhiteElo=1500, BlackElo=1500, **tags)
    for n, (game, tags) in enumerate(zip(example_games(), KINDS, strict=False), 1)
)
COMMANDS = {
    "games": lambda found: len(found["games"]),
    "estimate --method instant": lambda found: found["players"][0]["games"],
    "insights --method instant": lambda found: len(found["games"]),
    "analyze --depth 1": lambda found: len(found["games"]),
    "review --depth 1 --player Ann": lambda found: len(found["games"]),
    "rank --method results": lambda found: found["games"],
}


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize(
    ("flags", "games"),
    [("--pool lichess-blitz --no-bots", 1), ("--pool lichess-blitz,fide --pool Lichess-Bullet", 3)],
)
def test_every_command_chooses_the_same_games(cli, write, command, flags, games):
    reply = cli(*command.split(), write(GAMES), *flags.split(), "--json")
    assert COMMANDS[command](reply.json) == games


@pytest.mark.parametrize(
    ("flags", "indices"),
    [
        ({"no_bots": True}, [1, 3, 4]),
        ({"pool": [elometer.Scale.LICHESS_RAPID, "lichess-bullet"]}, [3, 4]),
        ({"player": "b2"}, [2]),
        ({"colour": "white", "time_control": "blitz"}, [1, 2]),
        ({"played_in": "fide", "pool": "fide"}, [1, 2, 3, 4]),
    ],
)
def test_read_games_takes_the_same_keywords(recwarn, flags, indices):
    assert [game.index for game in elometer.read_games(io.StringIO(GAMES), **flags)] == indices and not recwarn


def test_a_bot_gets_no_row_and_no_estimate_reads_the_title():
    def ratings(text, **flags):
        found = elometer.estimate(io.StringIO(text), method="instant", all_players=True, **flags)
        return {player.name: player.rating for player in found.players}

    assert set(ratings(GAMES, no_bots=True)) == {"Ann", "B1", "B3", "B4"}
    assert ratings(GAMES) == ratings(GAMES.replace('[BlackTitle "BOT"]\n', ""))


def lichess(black):
    players = {"white": {"user": {"name": "Ann"}}, "black": black}
    facts = {"id": "abcdefgh", "rated": False, "variant": "standard", "perf": "blitz", "status": "resign"}
    return json.dumps({**facts, "createdAt": 1772323200000, "players": players, "moves": "e4 e5"})


def chesscom(**tags):
    return json.dumps({"pgn": pgn(**tags), "rules": "chess", "white": {"username": "a"}, "black": {"username": "b"}})


@pytest.mark.parametrize(
    ("text", "is_bot"),
    [
        (pgn(WhiteTitle="bot"), True),
        (pgn(Black="lichess AI level 8"), True),
        (pgn(Event="Vs. Computer"), True),
        (pgn(Event="Play vs Coach"), True),
        (pgn(BlackType="program"), True),
        (pgn(WhiteIsComp="Yes"), True),
        (lichess({"aiLevel": 3}), True),
        (lichess({"user": {"name": "x", "title": "BOT"}}), True),
        (chesscom(Link="https://www.chess.com/game/computer/1"), True),
        ("white,black,black_title,moves\nAnn,x,BOT,e4 e5\n", True),
        (lichess({"user": {"name": "robot", "title": "GM"}}), False),
        (pgn(White="Botvinnik", Black="stockfish_fan", Event="Casual Blitz game", WhiteType="human"), False),
        (pgn(Event="Computer Science Club Open"), False),
    ],
)
def test_a_bot_is_known_by_what_the_sites_write(text, is_bot):
    assert has_bot(*elometer.read_games(io.StringIO(text))) is is_bot


@pytest.mark.parametrize("run", [elometer.estimate, elometer.rank])
def test_with_nothing_left_the_cause_is_named(run):
    with pytest.raises(elometer.InputError, match=r"none is without bots\. Each has a bot"):
        run(io.StringIO(pgn(WhiteTitle="BOT")), no_bots=True, method="instant")
    with pytest.raises(
        elometer.InputError, match=r"in the pool fide or chesscom-daily, without bots\. Commonest: lichess"
    ):
        run(io.StringIO(GAMES), pool="fide, chesscom-daily", no_bots=True, method="instant")


def test_rank_leaves_out_a_table_of_another_pool():
    found = elometer.rank(
        [io.StringIO(GAMES), io.StringIO("white,black,result\nCy,Di,1-0\n")], pool="lichess-blitz", method="results"
    )
    assert {player.name for player in found.players} == {"Ann", "B1", "B2"} and found.skipped[0].reason == "other-pool"
