"""Files of several events or months, ratings that are not FIDE's, and our own table read back."""

import datetime
import json

import pytest
from conftest import pgn

from elometer import ElometerError, tournament
from elometer.ratings.events.norm_checks import NormRequest, check_norms


def game(event, number, date, white, black, result="1-0"):
    (a, a_elo), (b, b_elo) = white, black
    tags = {"White": a, "Black": b, "WhiteElo": a_elo, "BlackElo": b_elo, "Result": result}
    return pgn(f"1. e4 e5 {result}", Event=event, Round=number, Date=date, **tags)


def by_name(event):
    return {player.name: player for player in event.players}


LEAGUE = [
    game("League", 1, "2025.01.11", ("Ann", 1800), ("Bo", 1800)),  # +10
    game("League", 2, "2025.03.08", ("Cy", 2100), ("Ann", 1900), "0-1"),  # 0.76 of 20
    game("League", 3, "2025.05.10", ("Ann", "?"), ("Bo", 1700), "0-1"),  # still 1900
]


@pytest.mark.parametrize("order", [1, -1])
def test_a_long_event_is_rated_at_the_ratings_of_each_month(write, order):
    event = tournament(write("".join(LEAGUE[::order])))
    ann = by_name(event)["Ann"]
    assert (ann.rating, ann.change, ann.new_rating, ann.average_opponent) == (1800, 10, 1810, 1867)
    assert float(by_name(event)["Bo"].change) == pytest.approx(5.2)
    assert [line.opponent.rating for line in ann.norms[0].lines] == [1800, 2100, 1700]
    assert "events.several-ratings" not in [note.kind for note in event.warnings]


def test_a_short_event_keeps_the_ratings_of_its_first_round(write):
    games = game("Open", 2, "2025.02.01", ("Bo", 1700), ("Ann", 1900)) + LEAGUE[0].replace("League", "Open")
    assert [(p.rating, p.change) for p in tournament(write(games)).players] == [(1800, 0), (1800, 0)]


def test_each_period_has_its_own_k_and_rules(write):
    games = [
        game("Winter", 1, "2023.01.10", ("Ann", 2390), ("Bo", 2390)),
        game("Summer", 1, "2023.07.10", ("Ann", 2400), ("Bo", 2400)),
        game("Summer", 2, "2023.07.11", ("Cy", 2400), ("Ann", 2400), "1/2-1/2"),
        game("Autumn", 1, "2023.10.10", ("Ann", 2395), ("Bo", 2395)),
    ]
    assert by_name(tournament(write("".join(games))))["Ann"].change == 10 + 5 + 5


def test_a_game_against_somebody_not_yet_rated_moves_nothing(write):
    games = game("Winter", 1, "2025.01.10", ("Ann", 1800), ("Bo", "")) + LEAGUE[0].replace("01.11", "06.11")
    players = by_name(tournament(write(games)))
    assert [(p.games, p.rated_games, p.change) for p in (players["Ann"], players["Bo"])] == [(2, 1, 10), (2, 2, -10)]


def strong(event_of, rounds, day="2025.03"):
    facts = '[BlackTitle "GM"]\n[WhiteFed "ENG"]\n[BlackFed "{}"]\n[Event '
    return "".join(
        game(event_of(n), n, f"{day}.{n:02}", ("Ann", 2400), (f"GM {day} {n}", 2620), "1/2-1/2").replace(
            "[Event ", facts.format(("GER", "FRA", "ESP")[n % 3])
        )
        for n in range(1, rounds + 1)
    )


def test_a_norm_is_made_in_one_event(write):
    def norm(text):
        return check_norms(NormRequest(files=write(text), player="Ann", title="GM")).norms[0]

    halves = strong(lambda _: "Spring", 5) + strong(lambda _: "Autumn", 4, "2025.09")
    assert norm(halves).status == "missed"
    found = norm(halves + strong(lambda _: "Summer", 9, "2025.06"))
    assert (found.status, found.event, found.games) == ("achieved", "Summer", 9)
    assert norm(strong(lambda n: f"Our club - Club {n}", 9)).status == "achieved"


def test_sections_stand_side_by_side(write):
    games = "".join(
        game(name, n, "2025.01.10", (f"{name} {n}", 1800), (f"{name} {3 - n}", 1800)) for name in "AB" for n in (1, 2)
    )
    event = tournament(write(games))
    assert (event.rounds, event.tie_breaks, len(event.players)) == (2, (), 4)


def test_us_chess_rates_each_event_by_itself(write):
    events = [LEAGUE[0], game("Cup", 1, "2025.06.01", ("Ann", 1850), ("Bo", 1700), "0-1")]
    changes = [by_name(tournament(write(text), system="uscf"))["Ann"].change for text in (*events, "".join(events))]
    assert changes[0] + changes[1] == pytest.approx(changes[2])


@pytest.mark.parametrize(
    ("header", "rating", "system"),
    [
        ("USCF Rating,Club", "1500", "uscf"),
        ("Rating,USCF ID", "1500", "uscf"),
        ("Rating,Club", "1500P12", "uscf"),
        ("FIDE Rating,USCF ID", "1500", "fide"),
        ("Rating,Club", "1500", "fide"),
    ],
)
def test_us_chess_ratings_are_rated_by_its_rules(write, header, rating, system):
    path = write(f"Name,{header},R1\nAnn,1600,10000001,W2\nBo,{rating},10000002,L1")
    found, wanted = tournament(path), tournament(path, system=system)
    assert (found.system, found.players) == (system, wanted.players)
    assert tournament(path, k=20).system == "fide"
    assert check_norms(NormRequest(files=path, player="Ann")).norms[0].title == "GM"


def test_json_of_any_length(write):
    record = {"white": "Ann", "black": "Bo", "result": "1-0", "moves": "e4 e5", "spare": [0] * 60_000}
    assert by_name(tournament(write(json.dumps([record], indent=0))))["Ann"].score == 1


def test_a_table_of_moves_is_an_event(write):
    table = "white_id,white_rating,black_id,black_rating,winner,moves\nann,1800,bo,1800,black,e4 e5"
    assert [(p.name, p.change) for p in tournament(write(table)).players] == [("bo", 10), ("ann", -10)]


def test_numbers_in_a_spreadsheets_exponents(write):
    table = "Name;Rating;K;R1;Pts\nAnn;{};2.00E+01;2w=;5,00E-01\nBo;2.00000E+03;2.0E+01;1b=;5.0E-01"
    ann = by_name(tournament(write(table.format("2.214E+03")), date=datetime.date(2026, 1, 1)))["Ann"]
    assert (ann.rating, ann.k, float(ann.change)) == (2214, 20, -5.4)
    with pytest.raises(ElometerError, match="lost digits"):
        tournament(write(table.format("2.21E+03")))
