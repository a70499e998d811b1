"""Published results, reproduced."""

import csv
import datetime
import json
from fractions import Fraction
from itertools import groupby

import pytest
from conftest import SHARED, needs_shared

from elometer.ratings.norms import requirements
from elometer.ratings.norms.conditions import Mix
from elometer.ratings.systems import fide, fide_tables, glicko, uscf
from elometer.ratings.systems.changes import Result

pytestmark = needs_shared
VECTORS = SHARED / "rules" / "vectors"
SAMPLES = SHARED / "games" / "samples"


def rows(name):
    with (VECTORS / f"{name}.csv").open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_fide_tables():
    assert all(fide_tables.difference(round(100 * float(row["p"]))) == int(row["dp"]) for row in rows("fide_table_811"))
    for row in rows("fide_table_812"):
        for gap in (int(row["d_min"]), int(row["d_max"] or 2000)):
            assert fide_tables.expected_score(gap) == Fraction(row["pd_higher"]) == 1 - fide_tables.expected_score(-gap)


def test_fide_games_and_periods():
    periods, games, misses = {row["case"]: row for row in rows("fide_periods")}, 0, []
    for case in periods:
        listed, events = [row for row in rows("fide_games") if row["case"] == case], []
        for group in (list(group) for _, group in groupby(listed, lambda row: row["event"])):
            results = [Result(int(row["opponent"]), Fraction(row["score"])) for row in group]
            events.append(
                fide.RatedEvent(datetime.date.fromisoformat(group[0]["start"]), int(group[0]["rating"]), results)
            )
        change = fide.period(2000, events, int(listed[0]["k"]))
        assert [step.score - step.expected for step in change.games] == [Fraction(row["chg"]) for row in listed]
        assert change.change == Fraction(periods[case]["total"])
        games += len(listed)
        if periods[case]["list_change"] not in ("", str(change.new_rating - 2000)):
            misses.append(case)
    assert (games, misses) == (188, ["p02", "p04"])  # the two that the source cannot reproduce either


def test_fide_first_rating():
    case = json.loads((VECTORS / "fide_initial_rating.json").read_text())
    results = [Result(o, Fraction(s)) for o, s in zip(case["opponents"], case["scores"], strict=True)]
    found = fide.first_rating([results], datetime.date(2025, 11, 1))
    assert (found.new_rating, found.k) == (case["published_rating"], case["published_k"])


def test_lichess_glicko2():
    for row in ({key: float(value) for key, value in row.items()} for row in rows("lichess_glicko2")):
        for side, other, score in (("w", "b", row["white_score"]), ("b", "w", 1 - row["white_score"])):
            state = glicko.State(*(row[f"{side}_{name}"] for name in ("rating", "rd", "vol")))
            result = Result(row[f"{other}_rating"], score, row[f"{other}_rd"], side == "w")
            new, _ = glicko.update(state, [result], glicko.LICHESS_TAU, grow=False, edge=row["advantage"])
            for name, value in zip(("rating", "rd", "vol"), vars(new).values(), strict=True):
                assert value == pytest.approx(row[f"{side}_{name}_new"], abs=row[f"tol_{name}"])


def test_us_chess_crosstable(ask):
    players = ask("tournament --system uscf --bonus 12", VECTORS / "uschess_crosstable.csv")["players"]
    new = {player["number"]: player["new_rating"] for player in players}
    misses = {
        int(row["no"]): abs(new[int(row["no"])] - int(row["post"])) for row in rows("uschess_crosstable") if row["post"]
    }
    assert len(misses) == 43 and sum(miss == 0 for miss in misses.values()) >= 35
    assert [number for number, miss in misses.items() if miss > 1] == [18, 54]  # held up by floors that are not given
    assert uscf.earned_floor(1941) == 1700


def test_norm_tables():
    for row in rows("norm_min_average"):
        least = [
            s.least_average(Fraction(row["score"]), int(row["games"]))
            for s in requirements.standards(datetime.date.max)
        ]
        assert least == [
            None if row["only_if_percent_rounded"] == "1" else int(row[title]) for title in requirements.TITLES
        ]
    for row in rows("norm_opponent_mix"):
        games, *counts = map(int, row.values())
        assert Mix.of(games) == Mix(*counts)


def test_arad_tie_breaks_and_norms(ask):
    players = {p["number"]: p for p in ask("tournament --date 2026-08-03", VECTORS / "arad_open_2026.csv")["players"]}
    published = [row for row in rows("arad_open_2026") if row["apro"]]
    assert len(published) == 140
    assert all(
        (players[int(r["no"])]["apro"], players[int(r["no"])]["aro_cut1"]) == (int(r["apro"]), int(r["aro_cut1"]))
        for r in published
    )
    derived = {(int(row["no"]), row["norm"]): row for row in rows("arad_open_2026_norms_derived")}
    norms = {(number, norm["title"]): norm for number, player in players.items() for norm in player["norms"]}
    assert {key for key, norm in norms.items() if norm["status"] != "missed"} == {
        k for k, r in derived.items() if r["met"] == "1"
    }
    assert all(norms[key]["performance"] == int(row["rp"]) for key, row in derived.items())


def test_us_championship(ask):
    players = {
        p["number"]: p for p in ask("tournament --date 2025-10-12", VECTORS / "us_championship_2025.csv")["players"]
    }
    published = [row for row in rows("us_championship_2025") if row["k_chg"]]
    found = [(players[int(row["no"])]["change"], players[int(row["no"])]["average_opponent"]) for row in published]
    assert found == [(float(row["k_chg"]), int(row["avg_opponent"])) for row in published] and len(found) == 8


@pytest.mark.parametrize(
    ("path", "players", "start"),
    [
        (VECTORS / "trf" / "frankfurt_2005.trf", 284, "2005-07-28"),
        (VECTORS / "trf" / "lichess_swiss_2020_05.trf", 13, "2020-05-29"),
        (VECTORS / "trf" / "trf26_team_sample.trf", 249, "2024-01-01"),
        (SAMPLES / "grand-swiss-2025.pgn.zst", 116, "2025-09-04"),
    ],
)
def test_real_events_are_read_whole(cli, path, players, start):
    event = cli("tournament", path, "--json").json
    assert (len(event["players"]), event["date"], event["skipped"]) == (players, start, [])
    assert not any("add up" in warning for warning in event["warnings"])
