"""The routes to what is kept: the token, taking games in, and the JSON of practice."""

import re

import fake_sites
import kept_player
import pytest
import web_server
from conftest import BLUNDER, pgn
from kept_player import GAMES, puzzle_of
from web_server import Client, serving

from elometer.kept import database, subjects
from elometer.web import app, kept_api, player_intake
from elometer.web.intake import fetched
from elometer.web.player_job import steps

web, ann, sites, gated_engine = web_server.own_web, kept_player.ann, fake_sites.sites, web_server.gated_engine


def files_of(player):
    with subjects.open_files(subjects.find(player.id, "player")) as sources:
        return {source.name: source.path.read_text().count("[White ") for source in sources}


def test_every_route_to_kept_data_needs_the_token(web, ann):
    routes = [route for router in (kept_api.router, *app.LOCKED) for route in router.routes]
    assert {"/api/v1/practice", "/players/{key}/report.html", "/work/{key}"} <= {route.path for route in routes}
    before = database.location().read_bytes()
    for wrong in ({}, {"authorization": "token 0"}, {"cookie": f"elometer-{web.url.rpartition(':')[2]}="}):
        with Client(web.url) as stranger:
            for route in routes:
                address = web.url + re.sub(r"{\w+}", ann.id, route.path)
                reply = stranger.request(min(route.methods), address, headers=wrong, params={"token": "é" * len(wrong)})
                assert reply.status_code == 403 and "Ann" not in reply.text, route.path
            assert "Ann" not in stranger.get(web.url, headers=wrong).text and not stranger.cookies
    assert database.location().read_bytes() == before


def test_the_token_works_in_the_address_which_sets_a_cookie_and_ends_with_its_launch(web, ann):
    with Client(web.url) as browser:
        assert "Ann" in (first := browser.get(web.url, params={"token": web.app.state.token})).text
        assert "HttpOnly" in first.headers["set-cookie"] and browser.get("/practice").json()["due"]
    with serving() as later:
        assert later.unlock(web.app.state.token).get("/practice").status_code == 403


def test_a_pages_job_cannot_be_read_through_the_open_api(web, ann):
    assert web.get(f"/jobs/{web.work(f'/review/{ann.id}/work')['id']}").status_code == 404


def test_practice_lists_what_is_due_and_judges_a_move(web, ann):
    def play(move):
        return web.post(f"/practice/{ann.id}/{puzzle['id']}", json={"move": move})

    [puzzle] = web.get("/practice", params={"player": ann.id, "cause": "missed-capture"}).json()["due"]
    assert (puzzle["turn"], puzzle["new"], "f3g5" in puzzle["moves"]) == ("white", True, True)
    assert list(play("Qh8").json()["fields"]) == ["move"]
    wrong, right = play("Nxe5").json(), play("nxg5").json()
    assert (wrong["right"], wrong["counted"], wrong["in_game"], wrong["line"][1]["san"]) == (False, True, None, "Qxe5")
    assert (right["right"], right["counted"]) == (True, False) and "3.d3" in right["in_game"]
    listed = web.get("/practice").json()
    assert puzzle["id"] not in [one["id"] for one in listed["due"]] and listed["players"][0]["next"] == wrong["next"]
    assert web.post(f"/practice/{ann.id}/none").status_code == web.get("/practice?player=none").status_code == 404
    assert list(web.get("/practice?more=maybe").json()["fields"]) == ["more"]


def test_players_are_exported_removed_and_imported(web, ann):
    web.post(f"/practice/{ann.id}/{puzzle_of(ann, 'mate').id}")
    exported = web.get("/export")
    assert web.delete(f"/players/{ann.id}").is_success and web.get("/players").json() == {"players": []}
    assert web.get(f"{web.url}/players/{ann.id}").status_code == 404
    imported = web.post("/import", files={"file": ("a.json", exported.content)}).json()
    assert imported == {"players": ["Ann"], "tries": 1, "warnings": []}
    assert web.get("/export").content == exported.content


def test_a_file_replaces_one_of_its_name_only_if_it_holds_the_players_games(web, ann):
    here = f"/players/{ann.id}/games"
    assert web.add("milk and eggs", "ann.pgn", here)["state"] == "failed"
    assert web.add(pgn(BLUNDER, White="Cy"), "ann.pgn", here)["state"] == "choose-player"
    assert "no players' names" in web.add(BLUNDER, "ann.pgn", here, player="White")["error"]
    mixed = web.work(here, files=[("files", ("ann.pgn", "milk")), ("files", ("new.pgn", pgn(BLUNDER)))])
    assert "ann.pgn was not kept" in mixed["news"][-1] and files_of(ann) == {"ann.pgn": len(GAMES), "new.pgn": 1}
    assert "replaced" in web.add("".join(GAMES[:3]), "ann.pgn")["news"][-1]  # found by her name
    for game in GAMES[3:5]:
        web.add(game, "pasted text", here)
    assert files_of(ann) == {"new.pgn": 1, "ann.pgn": 3, "pasted text 1": 1, "pasted text 2": 1}
    web.add(pgn(BLUNDER, White="Annie"), "club.pgn", here, player="Annie")
    assert [one["names"] for one in web.get("/players").json()["players"]] == [["Ann", "Annie"]]


def test_an_account_is_named_once_and_its_downloads_go_with_its_last_player(web, sites, home):
    sites.add_lichess("Bo", 2), sites.add_chesscom("Bo", 2)
    first, again, namesake = (
        web.work("/players", data={"account": account})["address"]
        for account in ("lichess:bo", "lichess:BO", "chesscom:bo")
    )
    assert first == again != namesake
    assert web.work(f"{first}/fetch")["news"] == ["No new games since the last time."]
    sites.add_lichess("Bo", 3)
    assert web.work(f"{first}/fetch")["news"] == ["3 new games."]
    sites.faults.append({"status": 403})
    assert (failed := web.work(f"{first}/fetch"))["news"] == [] and "refuses" in failed["warnings"][0]
    web.work(f"{namesake}/games", data={"account": "lichess:bo"})
    web.delete(first)
    assert len(list(home.glob("games/*.sqlite"))) == 2
    listed = web.url + namesake.replace("players", "kept")
    assert [web.delete(listed, params={"file": f"{site}-bo.pgn"}).status_code for site in ("lichess", "chesscom")] == [
        200,
        409,
    ]
    web.delete(namesake)
    assert not list(home.rglob("*-bo*"))


def test_removal_stops_the_work_on_a_player(web, gated_engine):
    address = web.add("".join(GAMES))["address"]
    job = f"{web.url}/work/{web.post(f'{web.url}{address}/work').json()['id']}"
    assert "plays like" in web.wait(f"{job}?part=page", lambda status: status["shown"])["html"]
    gated_engine[0].touch()
    web.delete(address)
    with database.transaction() as db:
        assert db.execute("SELECT count(*) FROM answers").fetchone() == (0,) and web.get(job).status_code == 404


def test_without_an_engine_there_is_still_a_page_and_with_one_it_is_made_again(web, monkeypatch, tmp_path):
    with monkeypatch.context() as patch:
        patch.setenv("ELOMETER_ENGINE", str(tmp_path / "gone"))
        address = web.add("".join(GAMES))["address"]
        assert web.work(f"{address}/work")["state"] == "done"
        page = web.get(web.url + address).text
        assert "data-done" in page and "a simpler plan" in page and "pieces lost" in page
    assert "data-done" not in web.get(web.url + address).text


def test_a_kept_file_from_a_newer_release_gets_a_page_that_says_so(web, ann):
    with database.transaction() as db:
        db.execute("PRAGMA user_version = 9")
    for reply in (web.get(web.url), web.get("/practice")):
        assert reply.status_code == 409 and "upgrade elometer" in reply.text


@pytest.mark.parametrize(
    ("games", "reviewed", "counts"),
    [
        (100, (), [10, 30, 100]),
        (20, (), [10, 20]),
        (12, (), [12]),
        (100, range(3, 100), [100]),
        (100, range(10), [30, 100]),
    ],
)
def test_early_plans_are_shown_only_where_the_wait_is_long(games, reviewed, counts):
    assert steps(range(games), reviewed) == counts


def test_an_option_that_is_set_during_a_download_stays(web, ann, sites, monkeypatch):
    def slowly(*given):
        web.post(f"{web.url}/kept/{ann.id}/options/scale", data={"scale": "fide"})
        return fetched(*given)

    sites.add_lichess("Bo", 1)
    monkeypatch.setattr(player_intake, "fetched", slowly)
    assert web.work(f"/players/{ann.id}/games", data={"account": "lichess:bo"})["state"] == "done"
    assert subjects.find(ann.id, "player").options == {"scale": "fide"}


def test_a_game_given_for_review_again_takes_the_place_of_its_old_copy(web):
    addresses = {web.add(pgn(BLUNDER, Round=n), f"{n}.pgn", "/review")["address"] for n in (1, 2)}
    assert len(addresses) == 1 and [file.name for file in subjects.listed("review")[0].files] == ["2.pgn"]
