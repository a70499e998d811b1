"""Report files and PGN: what they hold, and what they prove about a norm."""

import datetime

import pytest
from conftest import pgn

from elometer import tournament
from elometer.ratings.events import dates, facts
from elometer.ratings.norms import federations

CODES = ("ENG", "FRA", "GER", "ESP")
NORM = "111====1="  # 6½ against 2480: a GM norm


def schedule(results, size=14):
    """The first rounds of an all-play-all. Player 1 has these results, and every other game is drawn."""
    for number, result in enumerate(results, 1):
        ring = [2 + (number - 1 + step) % (size - 1) for step in range(size - 1)]
        yield number, 1, ring[0], result
        yield from ((number, ring[step], ring[-step], "=") for step in range(1, size // 2))


def report(results=NORM, header="", size=14, more=None, federation=lambda n: CODES[n % 4], title="GM"):
    cells = dict.fromkeys(range(1, size + 1), "")
    for _, white, black, result in schedule(results, size):
        cells[white] += f"  {black:4} w {result}"
        cells[black] += f"  {white:4} b {dict(zip('10= ', '01= ', strict=True))[result]}"
    lines = (
        f"001 {n:4} m{title if n > 1 else '':>3} {f'Player {n}':33} 2480 {federation(n)} {'':32}{games}"
        + (more or {}).get(n, "")
        for n, games in cells.items()
    )
    return "\n".join([header, "042 2026/01/05", *lines])


def broadcast(results=NORM, keep=lambda number, white, black: True, size=14, **tags):
    text = ""
    for number, white, black, result in schedule(results, size):
        sides = {"White": white, "Black": black}
        facts = {
            c + t: v for c, n in sides.items() for t, v in (("", f"Player {n}"), ("Elo", 2480), ("Fed", CODES[n % 4]))
        }
        score = {"1": "1-0", "0": "0-1", "=": "1/2-1/2", "*": "*"}[result]
        game = pgn(f"1. e4 e5 {score}", Round=number, Result=score, WhiteTitle="GM", BlackTitle="GM", **facts, **tags)
        text += game * keep(number, white, black)
    return text


@pytest.fixture
def status(write):
    def of(content, player="Player 1", **flags):
        return next(p for p in tournament(write(content), **flags).players if p.name == player).norms[0].status

    return of


def one_foreigner(code):
    return lambda n: {2: "GER", 3: "GER", 4: "GER", 5: "GER", 6: code}.get(n, "ENG")


BYE, NOTHING = "  0000 - H", "  0000 - Z"


@pytest.mark.parametrize(
    ("content", "wanted"),
    [
        (report(), "achieved"),
        (report("========="), "missed"),
        (report(NORM[:7], "XXR 9", more={5: " " * 10 + BYE}), "possible"),
        (report(NORM[:7], more={5: BYE * 2}), "possible"),
        (report("====1===1", "XXR 9", more={1: NOTHING, 2: NOTHING}), "missed"),
        (report("1111 ==1=1"), "unknown"),
        (report(NORM + " "), "achieved"),
        (report(NORM, "092 Round Robin"), "unknown"),
        (report(federation=one_foreigner("KIR")), "achieved"),
        (report(federation=one_foreigner("EGN")), "unknown"),
        (report(federation=lambda n: "NON" if n == 2 else CODES[n % 4]), "missed"),
        (report(header="122 90 min"), "missed"),
        (report(header="122 Rapid"), "missed"),
        (report(header="012 Grand Rapids Open"), "achieved"),
        (report(NORM[:7], more={5: BYE}), "unknown"),
        (report(header="122 90 min/40 moves + 30 min"), "achieved"),
        (broadcast(), "achieved"),
        (broadcast(TimeControl="3600+30"), "missed"),
        (broadcast("========="), "missed"),
        (broadcast(NORM[:7] + "*"), "unknown"),
        (broadcast(NORM[:7] + "*", EventRounds=9), "possible"),
        (broadcast(keep=lambda number, white, black: white == 1 and number not in (2, 5)), "unknown"),
        (broadcast(keep=lambda number, white, black: white == 1), "achieved"),
        (broadcast("10" + NORM[1:], keep=lambda number, white, black: (number, white) != (2, 1)), "unknown"),
        (broadcast(NORM + "00", keep=lambda number, white, black: (number, white) != (10, 1)), "achieved"),
        (broadcast("0" * 9, keep=lambda number, white, black: (number, white) != (2, 1)), "missed"),
        (broadcast("11=====1=0", size=12, EventType="swiss", EventRounds=10), "achieved"),
        (broadcast("11=====1=00", size=12), "missed"),
    ],
    ids=range(28),
)
def test_a_norm_is_achieved_or_missed_only_if_the_file_proves_it(status, content, wanted):
    assert status(content) == wanted


def test_a_surplus_empty_round_is_no_round(write):
    event = tournament(write(report(header="XXR 9", more={3: NOTHING})))
    assert event.rounds == len(event.players[0].rounds) == 9


def test_a_country_and_its_code_are_one_federation(status):
    games = broadcast().replace('"GER"', '"France"').replace('"ESP"', '"ENG"')
    assert (status(games), status(games.replace("France", "Germany"))) == ("missed", "achieved")
    names = ("Curacao", "türkiye", "St. Lucia", "Bosnia & Herzegovina", "mhl", "ROM", "Englnd", "Россия")
    assert list(map(federations.code_of, names)) == ["CUR", "TUR", "LCA", "BIH", "MHL", "ROU", None, None]


@pytest.mark.parametrize(
    ("written", "sex", "title"), [("MF", "m", "FM"), ("mf", "m", "FM"), ("mf", "w", "WIM"), ("MIF", "u", "WIM")]
)
def test_titles_in_other_spellings(write, written, sex, title):
    players = tournament(write(report("1", title=written).replace(f" m{written:>3}", f" {sex}{written:>3}"))).players
    assert {player.title for player in players} == {None, title}


@pytest.mark.parametrize("line", ["162  W 1.0    D 0.5    L 0.0    P 0.5", "XXS WW=3 BW=3\nXXS PAB=1", "BBU  0.5"])
def test_the_allocated_bye_has_the_points_that_the_file_gives_it(write, line):
    text = report("1", line, size=4) + f"\n001    5      {'Odd':33} 2000{'':37}  0000 - U"
    assert {p.name: p.score for p in tournament(write(text)).players}["Odd"] == 0.5


@pytest.mark.parametrize("name", ["Éowyn Ünal", "Zoë", "Игорь Ив"])
@pytest.mark.parametrize("padding", [len, lambda name: len(name.encode())])
def test_names_padded_by_letters_or_by_bytes(write, name, padding):
    text = report("1").replace(f"{'Player 1':33}", name + " " * (33 - padding(name)))
    first = tournament(write(text)).players[0]
    assert (first.name, first.rating, first.federation, first.score) == (name, 2480, "FRA", 1)


@pytest.mark.parametrize(
    ("start", "end", "rounds", "day"),
    [
        ("21/06/14", "21/06/16", [], "2021-06-14"),
        ("14/06/21", "16/06/21", [], "2021-06-14"),
        ("14.06.21", "", [], "2021-06-14"),
        ("06/07/2021", "", ["21/06/07", "21/06/08"], "2021-06-07"),
        ("06/07/2021", "10/07/2021", [], "2021-07-06"),
        ("", "", ["21/06/14", "21/06/15"], "2021-06-14"),
        ("05/01/21", "13/01/21", [], "2021-01-05"),
        ("21/06/14", "2021/06/16", [], "2021-06-14"),
        ("2021/06/14 - 2021/06/16", "", [], "2021-06-14"),
        ("06/07/2021", "", [], "None"),
        ("21/06/14", "", [], "None"),
    ],
)
def test_the_other_dates_tell_how_to_read_the_first(start, end, rounds, day):
    assert str(dates.first_day(start, end, rounds)) == day


def test_birth_dates_with_two_digits():
    assert dates.birth_dates(["12/03/09", "25/11/68", ""], year_first=True) == ["2009", "1968", ""]
    assert dates.birth_dates(["12/03/09", "68/00/00"]) == ["2012", "1968"]
    assert dates.birth_dates(["12/03/09"]) == ["12/03/09"]
    assert set(map(facts.READERS["birth_year"], ("19770113", "13-Jan-77", "77/  /", "77"))) == {1977}


@pytest.mark.parametrize("placeholder", ["-1", "0", "99999999"])
def test_a_placeholder_for_an_id_merges_nobody(write, placeholder):
    players = tournament(write(broadcast("11", WhiteFideId=placeholder))).players
    assert len(players) == 14 and {player.fide_id for player in players} == {None}


@pytest.mark.parametrize(
    ("main", "play_off"),
    [
        ({"TimeControl": "5400+30"}, {"TimeControl": "180+2"}),
        ({}, {"TimeControl": "900+10"}),
        ({}, {"Event": "Cup Tiebreaks"}),
    ],
)
def test_a_play_off_is_no_part_of_the_event(write, main, play_off):
    extra = (
        pgn("1. d4 d5 1-0", White="Player 2", Black="Player 1", Result="1-0", Round=n, **play_off) for n in (3, 4, 5)
    )
    event = tournament(write(broadcast("1=", size=2, **main) + "".join(extra)), date=datetime.date(2026, 1, 1))
    assert [(p.name, p.score) for p in event.players] == [("Player 1", 1.5), ("Player 2", 0.5)]
    assert [game.reason for game in event.skipped] == ["other-kind"] * 3


@pytest.mark.parametrize(
    "content",
    [
        report(NORM + " 1"),
        report(NORM + "0 =", size=16),
        broadcast(NORM + "1=", keep=lambda number, white, black: (number, white) != (10, 1), size=16),
    ],
    ids=range(3),
)
def test_a_norm_that_is_complete_does_not_wait_for_a_later_game(status, content):
    assert status(content) == "achieved"


@pytest.mark.parametrize(
    "content",
    [
        broadcast(keep=lambda number, white, black: white == 1 and number not in (2, 5)),
        broadcast(NORM[:7] + "*"),
        broadcast(NORM[:7], EventRounds=9),
        report(NORM[:7], "XXR 9", more={5: " " * 10 + BYE}),
    ],
    ids=range(4),
)
def test_our_own_table_proves_no_more_than_its_source(cli, write, tmp_path, content):
    cli("tournament", source := write(content), "--csv", tmp_path / "out.csv")
    first, second = (
        [(p.name, p.rounds, p.norms[0].status) for p in tournament(path).players]
        for path in (source, tmp_path / "out.csv")
    )
    assert first == second
