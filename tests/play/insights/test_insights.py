import csv
import io
import json
import re

import chess.pgn
import pytest
import zstandard
from conftest import BLUNDER, EXAMPLE, SHARED, example_games, insights, needs_shared, pgn

import elometer
from elometer.engine.losses import MoveLoss
from elometer.play.review.board_facts import board_facts_of
from elometer.play.review.side_analysis import analysis_of
from elometer.players.openings import opening_of
from elometer.players.player_games import with_ratings

SICILIAN = "1. e4 c5 2. Nf3 d6 3. d4 cxd4 4. Nxd4 Nf6 5. Nc3 a6 6. Be3 e5"
LONDON = "1. d4 d5 2. Nf3 Nf6 3. Bf4 e6 4. e3 c5 5. c3 Nc6 6. Nbd2 Bd6"


def online(day, result="1-0", moves=SICILIAN, white="Ann", black=None, **tags):
    names = {"White": white, "Black": black or f"Bo{day}"}
    usual = {"Site": "https://lichess.org/x", "TimeControl": "300+3", "WhiteElo": 1500, "BlackElo": 1500}
    return pgn(f"{moves} {result}", **{**names, **usual, "Date": f"2025.03.{day:02}", "Result": result, **tags})


@pytest.fixture
def mixed(write):
    return write(
        online(1, BlackElo=1700)
        + online(2, "0-1", BlackElo=1300)
        + online(3, "1/2-1/2", LONDON, TimeControl="600+0")
        + online(20, "0-1", LONDON, white="Cy", black="Ann", Termination="Time forfeit")
        + online(21, "*")
    )


def cells(reply, way):
    return {cell["name"]: cell for cell in reply["breakdowns"][way]}


def test_every_breakdown_counts_its_games_and_gives_ranges(ask, mixed):
    reply = ask("insights --method instant", mixed)
    overall = reply["overall"]
    assert [overall[name] for name in ("games", "wins", "draws", "losses", "rated", "expected")] == [5, 2, 1, 1, 4, 0.5]
    assert overall["score"]["low"] < overall["score"]["value"] == 0.625 < overall["score"]["high"]
    exact = elometer.performance([1700, 1300, 1500], 2).exact  # the rapid game is from another pool
    assert overall["performance"]["value"] == pytest.approx(exact, abs=1)
    assert overall["strength"]["value"] == reply["estimate"]["rating"]
    counts = {way: {name: cell["games"] for name, cell in cells(reply, way).items()} for way in reply["breakdowns"]}
    assert counts["opening_white"] == {"Sicilian Defence": 3, "London System": 1}
    assert counts["opening_black"] == {"London System": 1}
    assert counts["time_control"] == {"5+3": 4, "10+0": 1}
    assert counts["opponent"] == {"200 or more lower": 1, "Within 50": 3, "200 or more higher": 1}
    assert (counts["month"], counts["colour"]) == ({"2025-03": 5}, {"White": 4, "Black": 1})
    assert (reply["skills"]["won_on_time"]["count"], reply["upsets"]) == (1, [2])
    assert "Too few games" in reply["findings_note"] and any("Without a result" in note for note in reply["notes"])


@pytest.mark.parametrize(
    ("flags", "days"),
    [
        ("--since 2025-03-03 --until 2025-03-20", [3, 20]),
        ("--colour black", [20]),
        ("--time-control 10+0", [3]),
        ("--time-control 600", [3]),
        ("--time-control rapid", [3]),
        ("--opening london", [3, 20]),
        ("--opening 1.d4", [3, 20]),
        ("--opening e4", [1, 2, 21]),
        ("--opening Najdorf --time-control lichess-blitz", [1, 2, 21]),
    ],
)
def test_filters_choose_the_games(cli, mixed, flags, days):
    reply = cli("insights", mixed, "--method", "instant", "--json", *flags.split()).json
    assert [int(game["date"][-2:]) for game in reply["games"]] == days
    assert reply["filtered_out"] == 5 - len(days)


@pytest.mark.parametrize(
    ("flags", "status", "words"),
    [
        ("--opening french", 1, "Commonest: Sicilian Defence; London System"),
        ("--since 2026-01-01", 1, "They run from 2025-03-01 to 2025-03-21"),
        ("--since 2026-01-01 --until 2025-01-01", 2, "no day is both"),
        ("--opening ?", 2, "is no opening"),
        ("--player Anne", 1, "Closest: Ann"),
        ("--mistakes -1", 2, "from 0 to 500"),
        ("--retry out.pgn", 2, "needs the engine"),
        ("--reports out", 2, "--pupils"),
        ("--csv no/such/folder.csv", 1, "no such folder"),
    ],
)
def test_a_wrong_call_is_explained(cli, mixed, flags, status, words):
    reply = cli("insights", mixed, "--method", "instant", *flags.split())
    assert reply.status == status and words in reply.err


def test_several_names_are_one_player(cli, write):
    path = write(online(1) + online(2, white="Lee, Ann") + online(3, black="Lee, Ann") + online(4, white="Cy"))
    assert "say whose with --player" in cli("insights", path, "--method", "instant").err
    reply = cli("insights", path, "--method", "instant", "--player", "ann", "--player", "Lee, Ann", "--json").json
    assert (reply["names"], reply["overall"]["games"]) == (["Ann", "Lee, Ann"], 2)
    assert [skipped["reason"] for skipped in reply["skipped"]] == ["same-player"]


@pytest.mark.parametrize(
    ("moves", "tags", "family", "line"),
    [
        (SICILIAN, {}, "Sicilian Defence", "Sicilian, Najdorf"),
        ("1. Nf3 c5 2. e4 d6 3. d4 cxd4 4. Nxd4 Nf6 5. Nc3 a6", {}, "Sicilian Defence", "Sicilian, Najdorf"),
        ("1. e4 c6 2. d4 d5 3. exd5 cxd5 4. Nf3", {}, "Caro-Kann Defence", "Caro-Kann, Exchange"),
        (LONDON, {"Opening": "Sicilian Defense: Alapin, Barmen"}, "Sicilian Defence", "Sicilian Defence: Alapin"),
        (LONDON, {"Opening": "My own", "Variation": "Quiet"}, "My own", "My own: Quiet"),
        (SICILIAN, {"Opening": "?"}, "Sicilian Defence", "Sicilian, Najdorf"),
    ],
)
def test_openings_are_named_from_tags_or_moves(write, moves, tags, family, line):
    assert opening_of(*elometer.read_games(write(pgn(f"{moves} *", **tags)))) == (family, line)


def test_a_game_is_classed_by_its_positions(write):
    swap = "1. e4 e5 2. Nf3 Nc6 3. Bb5 a6 4. Bxc6 dxc6 5. d3 Bd6 6. O-O Ne7 7. h3 O-O 8. a3 h6 9. Kh1 Kh8 10. Kg1 Kg8 *"
    fight = (
        "1. e4 e5 2. Nf3 Nc6 3. Bc4 Nf6 4. Ng5 d5 5. exd5 Na5 6. Bb5+ c6 7. dxc6 bxc6 8. Be2 h6 9. Nf3 e4 10. Ne5 Bd6 *"
    )
    boards = map(board_facts_of, elometer.read_games(write(pgn(swap) + pgn(fight) + pgn(f"{LONDON} *"))))
    assert [(game.tactical, game.imbalanced) for game in boards] == [(False, True), (True, False), (None, None)]


def test_a_game_is_decided_where_the_lead_begins_however_late_the_loser_resigns(cli, write):
    lost_queen = "1. e4 e5 2. Qh5 Nf6 3. d3 Nxh5 4. Be3 Nf6 5. Nc3 Nc6 6. Nf3 d6 7. Be2 Be7 8. O-O O-O 9. Rae1 Be6"
    path = write(online(1, "0-1", lost_queen) + online(2, "1-0", lost_queen))
    games = cli("insights", path, "--method", "instant", "--json").json["games"]
    assert [game["decided_in"] for game in games] == ["opening", "middlegame"]


def test_chesscom_ratings_are_taken_back_to_before_the_game(write):
    tagged = [(1, "1-0", 1008), (2, "1-0", 1017), (3, "0-1", 1010)]
    text = "".join(online(day, result, Site="Chess.com", WhiteElo=game, BlackElo=1000) for day, result, game in tagged)
    found = with_ratings([(game, True) for game in elometer.read_games(write(text))][::-1])
    assert [(game.rating, game.change) for game in found[1:]] == [(1008, 9), (1017, -7)]
    assert [game.opponent_rating for game in found] == [1008, 1008, 992]


def test_two_old_lists_in_one_pool_are_not_taken_for_volatility(ask, write):
    games = [(1000 + 8 * day - 300 * (day > 20), "600" if day > 20 else "1800") for day in range(1, 25)]
    text = "".join(
        online(day, Site="Chess.com", WhiteElo=game, BlackElo=game, TimeControl=control)
        for day, (game, control) in enumerate(games, 1)
    )
    assert ask("insights --method instant", write(text))["history"]["volatility"] < 1


def test_a_rating_path_is_one_accounts_and_leaves_out_casual_games(cli, write):
    rated = "".join(online(day, WhiteElo=1500 + 5 * day, WhiteRatingDiff="+5") for day in range(1, 6))
    others = online(6, Event="Casual Blitz game") + online(7) + online(8, white="Alt", WhiteElo=2100)
    flags = ("--method", "instant", "--player", "Alt", "--player", "Ann", "--json")
    history = cli("insights", write(rated + others), *flags).json["history"]
    assert [point["rating"] for point in history["points"]] == [1510, 1515, 1520, 1525, 1530]
    assert (history["account"], history["assumed"]) == ("Ann", False)


def test_over_the_board_the_changes_of_an_event_add_up(ask, write):
    event = {"Event": "City Open", "Site": "Leeds", "TimeControl": "5400+30", "WhiteElo": 2000, "BlackElo": 2000}
    text = "".join(online(day, Round=day, **event) for day in (1, 2, 3))
    history = ask("insights --method instant", write(text))["history"]
    assert ([point["rating"] for point in history["points"]], history["assumed"]) == ([2010, 2020, 2030], True)


def test_before_and_after_stay_within_one_pool(ask, write):
    text = "".join(online(day) for day in (1, 2, 11)) + "".join(
        online(day, TimeControl="60+0") for day in range(12, 20)
    )
    split = ask("insights --method instant --split 2025-03-10", write(text))["before_and_after"]
    assert (split["pool"], split["before"]["games"], split["after"]["games"]) == ("Lichess blitz", 2, 1)


def test_gaps_in_a_history_are_not_taken_for_volatility(ask, write):
    text = "".join(online(day, WhiteElo=1500 + 150 * (day % 2)) for day in range(1, 25))
    assert ask("insights --method instant", write(text))["history"]["volatility"] < 5


def test_the_estimate_is_that_of_the_estimate_command_and_the_second_opinion_that_of_acpl(write, stockfish):
    path = write("".join(example_games()[:4]))
    found = insights(path, review=1)
    assert found.estimate == elometer.estimate(path, cache=False).players[0]
    timeless = write(
        re.sub(r"\[Date .*\n", "", path.read_text()), "undated.pgn"
    )  # the second opinion is of all the games
    by_loss = elometer.estimate(timeless, method="acpl", cache=False).players[0]
    assert (found.second_opinion.rating.value, found.second_opinion.acpl) == (by_loss.rating, by_loss.acpl)
    assert [game.review is not None for game in found.games] == [False, False, False, True]
    assert found.skills.moves == len(found.games[-1].review) and 30 < found.overall.accuracy.value < 100


def test_the_costliest_mistake_is_checked_and_written_as_a_position_to_retry(cli, write, tmp_path, stockfish):
    retry = tmp_path / "retry.pgn"
    path = write(pgn(BLUNDER, Black=r"B\"o] {x}"))
    reply = cli("insights", path, "--player", "Ann", "--mistakes", 1, "--retry", retry, "--json").json
    (mistake,) = reply["mistakes"]
    assert (mistake["played"], mistake["label"], reply["depths"]["check"]) == ("Qxc6", "blunder", 14)
    chapter = chess.pgn.read_game(io.StringIO(retry.read_text()))
    assert [game.san() for game in chapter.variations] == [mistake["best"], "Qxc6"] and not chapter.errors
    assert chapter.board().fen() == mistake["fen"] and next(elometer.read_games(retry)).black == 'B"o] {x}'
    assert "6.Qxc6??" in cli("insights", path, "--player", "Ann", "--mistakes", 1).out


def test_a_position_is_won_only_if_the_lead_lasts(write):
    board = board_facts_of(*elometer.read_games(write(pgn(f"{LONDON} *"))))

    def review(*scores):
        pairs = zip(range(1, 12, 2), scores[::2], scores[1::2], strict=True)
        return analysis_of([MoveLoss(ply, "a2a3", "a2a4", *pair, 0) for ply, *pair in pairs], board)

    assert review(0, 0, 500, 0, 0, -400, 0, 0, 0, 0, 0, 0).leads == ()
    turned = review(0, 0, 400, 400, 400, 400, 400, -500, -500, -500, -500, -500)
    assert turned.leads == (True, False)


def test_a_mistake_in_the_first_moves_counts_too(write, stockfish):
    found = insights(write(pgn("1. e4 e5 2. Qh5 Nc6 3. Bc4 Nf6 4. Qxf7# 1-0")), player="Bo", mistakes=1)
    assert (found.estimate.rating, found.mistakes[0].played, found.mistakes[0].after.mate) == (None, "Nf6", -1)


def test_no_figure_depends_on_how_many_mistakes_are_listed(write, stockfish):
    none, some = (insights(write(pgn(BLUNDER)), player="Ann", mistakes=count) for count in (0, 2))
    assert some.mistakes and (none.overall, none.skills) == (some.overall, some.skills)


def test_csv_keeps_names_as_text(cli, write):
    path = write(online(1, white="=cmd()", Opening="@SUM(A1)") + online(2, white="=cmd()"))
    rows = list(csv.DictReader(io.StringIO(cli("insights", path, "--method", "instant", "--csv", "-").out)))
    assert {row["player"] for row in rows} == {"'=cmd()"} and "'@SUM(A1)" in [row["cell"] for row in rows]
    assert (rows[0]["breakdown"], rows[0]["games"], rows[0]["score"]) == ("all", "2", "1.0")


def test_no_output_takes_the_place_of_the_games(cli, mixed):
    assert cli("report", mixed, "-o", mixed, "--method", "instant").status == 2
    assert mixed.read_text().startswith("[White")


def test_preparing_turns_the_advice_round(cli, write):
    games = [online(1 + n % 28, "0-1", LONDON, Round=n) if n % 2 else online(1 + n % 28, Round=n) for n in range(40)]
    plain, against = (
        cli("insights", write("".join(games)), "--method", "instant", *more).out for more in ([], ["--prepare"])
    )
    assert (
        "London System" in plain
        and "Most began 1.d4 d5 2.Nf3" in " ".join(plain.split())
        and "learn that" in " ".join(plain.split())
    )
    assert "How to play against Ann" in against and "Steer for this opening" in against
    assert "As White: London System in 20 of 40, scoring 0%" in against


def test_a_coach_gets_one_table_a_report_each_and_a_before_and_after(cli, write, tmp_path):
    games = write(
        "".join(online(day, "0-1" if day < 10 else "1-0", black="../Bo") for day in range(1, 20))
        + online(25, white="ann_l")
    )
    pupils = write("Name,Same as,Date\nAnn,ann_l,2025-03-10\n../Bo,,\nDi,,\n", "pupils.csv")
    folder, table = tmp_path / "reports", tmp_path / "table.csv"
    flags = ("--pupils", pupils, "--method", "instant", "--split", "2025-03-05", "--reports", folder, "--csv", table)
    ann, bo, di = cli("insights", games, *flags, "--json").json["pupils"]
    split = ann["before_and_after"]
    assert (ann["games"], split["before"]["games"], split["after"]["games"]) == (20, 9, 11)
    assert split["performance_change"]["low"] > 0 and bo["before_and_after"]["before"]["games"] == 4
    assert di["games"] == 0 and "no player is called 'Di'" in di["note"]
    assert sorted(path.name for path in folder.iterdir()) == ["ann-report.html", "bo-report.html"]
    assert [row["games"] for row in csv.DictReader(table.open(encoding="utf-8-sig"))] == ["20", "19", "0"]
    shown = cli("insights", games, *flags).out
    assert "Before and after" in shown and "What to work on" in shown and "Di: " in shown


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "no pupil is listed"),
        ("Ann\nann\n", "pupils.txt:2: ann is listed twice"),
        ("name,date\nAnn,1/2/2025\n", "pupils.txt:2: '1/2/2025' is not a clear date"),
        ("Zed\n", "no pupil has a game"),
    ],
)
def test_a_bad_list_of_pupils_is_explained(cli, mixed, write, text, words):
    reply = cli("insights", mixed, "--pupils", write(text, "pupils.txt"), "--method", "instant")
    assert reply.status == 1 and words in reply.err


def test_a_plain_list_may_hold_names_with_commas(cli, write):
    games = write(online(1, white="Lee, Ann"))
    reply = cli("insights", games, "--pupils", write("Lee, Ann\n\nBo1\n", "list.txt"), "--method", "instant", "--json")
    assert [(row["name"], row["games"]) for row in reply.json["pupils"]] == [("Lee, Ann", 1), ("Bo1", 1)]


def test_without_an_engine_there_are_still_insights(cli, monkeypatch):
    monkeypatch.setenv("ELOMETER_ENGINE", "no-such-engine")
    reply = cli("insights", EXAMPLE, "--json")
    assert (reply.status, reply.json["engine"], reply.json["mistakes"]) == (0, None, [])
    assert "instant method" in reply.err and "No engine ran" in json.dumps(reply.json["notes"])


@needs_shared
@pytest.mark.parametrize("name", ["lichess-1", "chesscom-1", "fide-events"])
def test_a_crowd_of_players_shares_no_weak_phase(cli, write, name):
    text = zstandard.open(SHARED / "games" / "valid" / f"{name}.pgn.zst", "rt").read()
    games = [re.sub(r'"T\d+"', '"Crowd"', game, count=1) for game in text.split("[Event ")[1:121]]
    crowd = "".join(f"[Event {game}" for game in games)
    reply = cli("insights", write(crowd), "--method", "instant", "--json").json
    assert len(reply["estimate"]["phases"]) == 3
    assert not [finding for finding in reply["findings"] if "weaker than the rest" in finding["title"]]


@needs_shared
def test_a_real_history_agrees_with_its_rating_tags(ask):
    reply = ask("insights --method instant", SHARED / "games" / "samples" / "lichess-club.pgn")
    points, games = reply["history"]["points"], reply["games"]
    assert [point["rating"] for point in points[:-1]] == pytest.approx([game["rating"] for game in games[1:]], abs=1)
    assert reply["history"]["verdict"] == "plateau"
