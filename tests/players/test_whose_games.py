"""Every command finds a player's games in the same way."""

import pytest
from conftest import BLUNDER, example_games, pgn

import elometer

COMMANDS = {
    "estimate --method instant": lambda found: found["players"][0]["games"],
    "insights --method instant": lambda found: len(found["games"]),
    "analyze --depth 1": lambda found: len(found["games"]),
    "calc": lambda found: len(found["games"]),
}


def history():
    """Ann plays as White on the odd days of March, and from the fifth on under another name."""
    games = []
    for day, game in enumerate(example_games()[:6], 1):
        names = ["Ann" if day < 5 else "Annie", f"Rival {day}"][:: 1 if day % 2 else -1]
        tags = {"White": names[0], "Black": names[1], "Date": f"2026.03.0{day}", "WhiteElo": 1500, "BlackElo": 1500}
        games.append(pgn(game.partition("\n\n")[2].rsplit(maxsplit=1)[0] + " 1-0", **tags, TimeControl=600))
    return "".join(games)


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize(
    ("flags", "games"),
    [("", 6), ("--since 2026-03-02 --until 2026-03-05", 4), ("--colour black --since 2026-03-03", 2)],
)
def test_the_same_flags_choose_the_same_games(cli, write, command, flags, games):
    reply = cli(*command.split(), write(history()), "--player", "ann", "--player", "Annie", *flags.split(), "--json")
    assert COMMANDS[command](reply.json) == games


def test_namesakes_on_the_two_sites_are_two_players(write):
    path = write(pgn(BLUNDER, Site="https://lichess.org/abcdefgh") + pgn(BLUNDER, Site="Chess.com", Black="Cy"))
    players = elometer.estimate(path, method="instant", all_players=True).players
    assert {(p.name, p.site) for p in players} == {("Ann", "lichess"), ("Ann", "chesscom"), ("Bo", None), ("Cy", None)}
    (one,) = elometer.estimate(path, method="instant", player="lichess:ann").players
    assert (one.games, one.scale.family) == (1, "lichess")


def test_calc_and_insights_start_from_the_rating_before_a_chesscom_game(cli, write):
    site = {"Site": "Chess.com", "TimeControl": 600, "Result": "0-1", "BlackElo": 1508}
    games = (pgn(BLUNDER, **site, WhiteElo=1492 - 8 * n, Black=f"B{n}", Date=f"2026.03.0{n + 1}") for n in range(3))
    path = write("".join(games))
    first = cli("insights", path, "--method", "instant", "--json").json["games"][0]
    assert cli("calc", path, "--json").json["rating"] == first["rating"] == 1500
