"""Time controls as servers, organisers and engines write them."""

import pytest

from elometer.games.model import TimeControl
from elometer.games.time_control import fide_speed, parse_time_control

# The minutes of the first period, its increment, and the minutes for sixty moves.
ORGANISERS = {
    (90, 30, 120): [
        *("90+30", "1:30+30", "1:30:00+30", "90/30", "5400+30", "G/90;inc30", "G/90;+30", "G90 i30", "1h30m+30s"),
        *("90'+30\"", "90’ + 30’’/move", "90 min, 30 sec increment", "1,5 h + 30 s", "1:30 h + 30 sec", "1u30 + 30s"),
        *("1 uur en 30 minuten + 30 seconden per zet", "1 Std. 30 Min. + 30 Sek. ab dem 1. Zug", "2 x 90 min + 30"),
        *("90 минут + 30 секунд на ход, начиная с 1-го хода", "1 ora e 30 minuti + 30 secondi a mossa"),
        *("Standard: 90 minutes with 30 second increment from move 1", "30 seconds a move and 90 minutes each"),
        *("1h30 + 30s/coup", "90 perc + 30 mp", "90+30 (90 min + 30 sec)", "90 minutos con 30 segundos de incremento"),
    ],
    (90, 30, 150): [
        *("40/5400+30:1800+30", "40/90, SD/30 +30", "40/90+30, G/30+30", "90/40+30+30", "90'x40+30'+30\""),
        *("90'/40m+30'/end+30\"/m", "90min/40moves+30min/end+30sec increment per move starting from move 1"),
        *(
            ": 90 minutes for 40 moves, then 30 minutes, with 30 seconds a move",
            "40 Züge in 90 Min., Rest 30 Min., 30 s",
        ),
        *("90 min + 30 min after move 40 + 30 s", "1h30/40 coups + 30 mn + 30 s"),
    ],
    (120, 0, 180): [
        *("40/120, 60", "40/2, SD/1", "40/7200:3600", "40/7200:20/3600:900+30", "2 Stunden für 40 Züge, 1 Stunde Rest"),
        "120 min/40 moves, 60 min/20 moves, 15 min + 30 sec from move 61",
    ],
    (120, 0, 160): ["40/7200:1800+30", "120 min for 40 moves + 30 min + 30 sec from move 41"],
    (45, 5, 50): ["G/45 d5", "G/45;d5", "G45d5", "G/45 d/5", "2700d5", "Game in 45, 5 sec delay", "45+5", "G/45;5d"],
    (15, 10, 25): ["Rapid (15+10)", "15|10", "15/10", "15 10", "15+10 min", "900+10", "15:00+10"],
    (120, 0, 150): ["two hours for 40 moves, then half an hour", "2 hrs/40 moves + 1/2 hr", "zwei Std/40 Züge + ½ h"],
    (75, 15, 90): ["Seventy-five minutes plus fifteen seconds", "9 rounds, 75 min + 15 s", "Rounds 1-3: 75'+15''"],
    (90, 0, 90): [
        "1½ hours",
        "1 1/2 hours",
        "an hour and a half",
        "anderhalf uur",
        "90",
        "1h30",
        "G90",
        "SD/90",
        "90 minutes",
    ],
    (40, 0, 80): ["40/40", "40/2400"],
    (3, 2, 5): ["3+2", "180+2", "3:00+2", "3'+2''"],
    (2, 1, 3): ["120+1"],
}


@pytest.mark.parametrize(("text", "expected"), [(text, key) for key, texts in ORGANISERS.items() for text in texts])
def test_over_the_board(text, expected):
    control = parse_time_control(text, [], False)
    assert (control.base / 60, control.increment, control.sixty_moves / 60) == expected
    assert not control.daily


@pytest.mark.parametrize(
    ("text", "clocks", "online", "expected"),
    [
        ("90+30", [5456], True, (5400, 30)),
        ("90+30", [90], False, (90, 30)),
        ("90+30", [], True, (90, 30)),
        ("90+30", [], None, (5400, 30)),
        ("60", [], None, (60, 0)),
        ("10|0", [], True, (600, 0)),
        ("2 | 1", [], True, (120, 1)),
        ("180|2", [], True, (180, 2)),
        ("10+0.1", [], None, (10, 0)),
        ("2.5/move", [], None, (2, 0)),
        ("1 in 3 days", [], True, (259200, 0, True)),
        ("3 days per move", [], True, (259200, 0, True)),
        ("1/86400", [], True, (86400, 0, True)),
    ],
)
def test_the_clocks_and_the_place_decide_the_unit(text, clocks, online, expected):
    assert parse_time_control(text, clocks, online) == TimeControl(*expected)


def test_a_fraction_in_a_later_period_means_seconds():
    assert parse_time_control("40/6:0.5", [], None).base == 6


def test_a_second_period_can_make_a_game_standard():
    assert [fide_speed(parse_time_control(text, [], False)) for text in ("G/45", "30/45, G/15")] == [
        "rapid",
        "standard",
    ]


@pytest.mark.parametrize("text", ["0", "0+0", "0.4", "0 days", "-", "?", "40 moves"])
def test_no_time_is_no_time_control(text):
    assert parse_time_control(text, [], True) is None
