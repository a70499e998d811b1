"""My chess, Review, Practice and Club, in a real browser."""

import re

import browsing
import clubs
import fake_sites
import kept_player
import pytest
import web_server
from browsing import MARKUP, check_everybody_can_use, drop, paste, sees
from conftest import BLUNDER, pgn
from kept_player import CLASSICAL, GAMES
from playwright.sync_api import expect
from web_server import serving

from elometer.kept import history, subjects

web, gated_engine, sites = web_server.own_web, web_server.gated_engine, fake_sites.sites
visit, ann = browsing.visit, kept_player.ann


@pytest.fixture
def no_engine(monkeypatch, tmp_path):
    monkeypatch.setenv("ELOMETER_ENGINE", str(tmp_path / "gone"))


def move(page, board, uci):
    """By dragging."""
    page.locator(board).scroll_into_view_if_needed()
    box, is_white = page.locator(f"{board} cg-board").bounding_box(), page.locator(f"{board}.orientation-white").count()
    for square, act in ((uci[:2], page.mouse.down), (uci[2:], page.mouse.up)):
        across, down = (ord(square[0]) - 96.5) / 8, (8.5 - int(square[1])) / 8
        across, down = (across, down) if is_white else (1 - across, 1 - down)
        page.mouse.move(box["x"] + across * box["width"], box["y"] + down * box["height"], steps=3)
        act()


def stands(page, board, man):
    expect(page.locator(board)).to_have_attribute("aria-label", re.compile(man))


def test_dropped_games_give_the_strength_at_once_and_then_the_plan(visit, gated_engine):
    page = visit("/")
    check_everybody_can_use(page)
    drop(page, {"mine.pgn": "".join(GAMES).replace('"Ann"', f'"{MARKUP}"')})
    sees(page, "#strength", f"{MARKUP} plays like")
    sees(page, "#plan", "will appear here")
    page.get_by_role("button", name="Stop").press("Enter")
    sees(page, ".halted", "Stopped")
    page.click("#list [data-game='9']")
    page.keyboard.press("ArrowRight")
    gated_engine[0].touch()
    page.get_by_role("button", name="Go on").click()
    sees(page, "#plan", "Repeating an opening error")
    sees(page, "#game-facts", "Game 9")  # the board has stayed where it was
    sees(page, "#moves .now", "e4")
    sees(page, "#due", "Practise")
    assert page.locator("main img").count() == 0 and "token" not in page.url


def test_the_report_has_the_order_and_the_words_of_the_app(visit, ann):
    page = visit("/")
    text = """within => {
        for (const own of within.querySelectorAll(".app-only, #in-review, noscript")) own.remove();
        return within.innerText;
    }"""
    assert page.locator("#answer h1, #answer h2").all_inner_texts()[:3] == ["Ann", "What to work on", "Latest games"]
    assert all(page.locator(f"#{name} > svg").count() for name in ("graph", "cluster", "curve"))
    assert page.locator("#graph .uncounted rect").count()
    with page.expect_download() as saved:
        page.get_by_role("link", name="Download the report").click()
    in_app = page.locator("#answer").evaluate(text)
    check_everybody_can_use(page)
    saved.value.save_as(file := saved.value.path().with_suffix(".html"))
    page.set_viewport_size({"width": 1200, "height": 900})
    page.goto(file.as_uri())
    assert page.locator("main").evaluate(text) == in_app


def test_a_result_stays_through_stray_text_and_a_restart(page, ann):
    page.set_default_timeout(1000 * web_server.PATIENCE)
    with serving() as first:
        page.goto(f"{first.url}/?token={first.app.state.token}")
        shown = page.inner_text("#strength")
        paste(page, "milk and eggs")
        sees(page, "#notices", "nothing was changed")
        paste(page, "1. e4 e5 2. Ke3 *")
        page.wait_for_selector("dialog .error")
        page.keyboard.press("Escape")
    page.select_option("[data-option]", "FIDE")
    page.wait_for_selector("#notices .bad")
    assert page.locator("#answer:not(.stale) #strength").inner_text() == shown
    with serving(port=int(first.url.rpartition(":")[2])) as second:
        page.context.new_page().goto(f"{second.url}/?token={second.app.state.token}")  # as `serve` does
        page.reload()
        assert page.inner_text("#strength") == shown and page.locator("#work").is_hidden()


def test_the_old_answer_fades_when_the_scale_or_the_player_changes(visit, web, ann):
    web.add(pgn(BLUNDER, White="Cy"), player="Cy")
    page = visit(f"/players/{ann.id}")
    page.route("**/work", lambda route: route.abort())
    page.select_option("[data-option]", "FIDE")
    sees(page, ".halted", "does not answer")
    expect(page.locator("#answer")).to_have_css("opacity", "0.4")
    expect(page.locator("#download")).to_be_hidden()
    page.unroute("**/work")
    page.reload()
    sees(page, "#answer:not(.stale) #strength", "at FIDE")
    page.evaluate("addEventListener('click', event => event.preventDefault())")  # as while the next page is on its way
    page.get_by_role("link", name="Cy").click()
    expect(page.locator("#answer")).to_have_css("opacity", "0.4")


def test_a_username_is_enough_and_one_click_fetches_what_is_new(visit, sites, no_engine):
    sites.add_chesscom("Ann", 3), sites.add_lichess("Bo", 3)
    page = visit("/")
    page.get_by_label("Username").fill("nobody")
    page.keyboard.press("Enter")
    sees(page, "[data-name=account] .error", "no such account")
    page.get_by_label("Username").fill("ann")
    page.keyboard.press("Enter")
    sees(page, "#strength", "From 3 games")
    page.get_by_role("link", name="Add a player").click()
    page.wait_for_url("**/new")
    paste(page, "https://lichess.org/@/bo/all")
    sees(page, "#strength", re.compile("Bo.*From 3 games", re.DOTALL))
    sites.add_lichess("Bo", 2)
    visit("/").get_by_role("button", name="Fetch new games").click()
    sees(page, "#strength", "From 5 games")
    sees(page, "#notices", "2 new games")


def test_it_asks_whose_games_and_a_corrected_file_replaces_the_old(visit, no_engine):
    page = visit("/")
    drop(page, {"club.pgn": pgn(BLUNDER) + pgn(BLUNDER, Round=2)})
    page.locator(".whose").get_by_role("button", name="Ann").click()
    sees(page, "#strength", "From 2 games")
    drop(page, {"club.pgn": "".join(GAMES[:3])})
    sees(page, "#strength", "From 3 games")
    sees(page, "#notices", "club.pgn has replaced")


def test_after_four_closed_tabs_the_next_job_runs(visit, web, page, gated_engine):
    for name in "ABCDE":
        tab = visit(web.add(pgn(BLUNDER, White=name), player=name)["address"], page.context.new_page())
        sees(tab, "#work .stage", "The engine")
        if name != "E":
            tab.close()
    gated_engine[0].touch()
    sees(tab, "#plan", "A plan takes")


def test_a_pasted_game_is_stepped_through_with_one_sign_for_the_evaluation(visit, ann):
    page = visit("/review")
    sees(page, ".picks li:first-child", "Rival11")
    check_everybody_can_use(page)
    paste(page, pgn(CLASSICAL, White=MARKUP, Black="Ann"))
    expect(page.locator("#viewer")).to_be_focused()
    page.keyboard.press("ArrowRight"), page.keyboard.press("ArrowRight")
    assert page.locator(".seat").all_inner_texts() == [f"{MARKUP}\n1:30:57", "Ann\n1:05:09"]
    page.get_by_role("button", name="Next mistake").press("Enter")
    sees(page, "#remark", "3.Nxe5?? is a blunder")
    score, standing = page.inner_text("#score"), page.inner_text("#standing")
    assert score[0] == "−" and standing.startswith("Black is") and page.inner_text("#moves .now small") == score
    dot, frame = (page.locator(f"#graph {part}").first.bounding_box() for part in ("circle", "rect"))
    assert dot["y"] > frame["y"] + frame["height"] / 2
    page.wait_for_url("**#5")
    page.reload()
    sees(page, "#remark", "3.Nxe5??")
    check_everybody_can_use(page)


def test_a_link_gives_its_game_or_says_why_not(visit, web, sites):
    [game] = sites.add_lichess("Bo", moves="e4 e5 Qh5 Nc6 Bc4 Nf6 Qxf7#")
    [playing] = sites.add_lichess("Bo", status="started")
    [theirs] = sites.add_chesscom("Cy")
    page = visit("/review")
    for link, why in [
        ("https://example.org/game/1", "not the address of a game"),
        ("https://lichess.org/abcdefgh", "no game abcdefgh"),
        (f"lichess.org/{playing['id']}", "still being played"),
        (theirs["url"], "only by account"),
    ]:
        paste(page, link)
        sees(page, ".error", why)
    paste(visit("/"), f"https://lichess.org/{game['id']}WXYZ/black#3")
    sees(page, "#answer", "Allows mate in 1")
    assert page.locator("#board.orientation-black").count() == 1
    address = web.work("/players", data={"account": "chesscom:cy"})["address"].replace("players", "review")
    link = theirs["url"].replace("/game/", "/analysis/game/") + "?tab=review"
    assert web.work("/review", data={"link": link})["address"].startswith(f"{address}?game=")


def test_the_openings_are_walked_on_a_board(visit, ann):
    page = visit(f"/review/{ann.id}/openings")
    move(page, "#tree-board", "e2e4")
    sees(page, "#trail", "1.e4")  # the facts are the same before the move
    sees(page, "#tree-facts", "6 games: 0 won, 1 drawn, 5 lost")
    page.locator("#walker").focus()
    for _ in range(10):
        page.keyboard.press("ArrowRight")
    sees(page, "#tree-error", "6.Qxc6 was played in 5 games")
    stands(page, "#tree-board", "queen c6")
    check_everybody_can_use(page)
    page.get_by_role("button", name="Rival5").click()
    sees(page, "#remark", "6.Qxc6??")


def test_a_wrong_move_is_punished_on_the_board_and_a_right_one_ends_the_puzzle(visit, ann):
    page = visit(f"/practice/{ann.id}?cause=missed-capture")
    sees(page, "#task", "you played 3.d3")
    move(page, "#puzzle-board", "f3e5")
    sees(page, "#verdict", "Not that one")
    stands(page, "#puzzle-board", "Black:.*queen e5")
    check_everybody_can_use(page)
    page.get_by_role("button", name="Try again").click()
    move(page, "#puzzle-board", "f3g5")
    sees(page, "#verdict", "That is right")
    page.get_by_role("button", name="Next").click()
    sees(page, "#rest", re.compile("0 of 1 right.*comes back in 10 minutes"))
    assert [(one.outcome, one.move) for one in history.practice_of(ann).tries] == [("wrong", "f3e5")]


def test_practice_works_by_keyboard_alone_and_promotes(visit, ann):
    page = visit("/practice?cause=mate")
    sees(page, "#task", "take White's side")
    page.get_by_role("button", name="Hint").press("Enter")
    sees(page, "#task", "queen on h5")
    page.keyboard.type("qh8\n")
    sees(page, "#move-error", "no legal move")
    page.fill("#move", "qxf7")
    page.keyboard.press("Enter")
    sees(page, "#verdict", "4.Qxf7# is checkmate")
    page.keyboard.press("Enter")
    sees(page, "#rest", "1 of 1")
    promotion = next(puzzle for puzzle in history.practice_of(ann).puzzles if puzzle.mistake == "h2h3")
    visit(f"/practice?cause={promotion.cause}").wait_for_selector("#puzzle")
    move(page, "#puzzle-board", "b7b8")
    expect(page.get_by_role("button", name="Queen")).to_be_focused()
    page.keyboard.press("Enter")
    sees(page, "#verdict", "That is right")
    assert [one.outcome for one in history.practice_of(ann).tries] == ["hinted", "right"]


def test_each_player_of_the_club_is_a_click_from_their_own_page(visit, no_engine):
    page = visit("/club")
    games = pgn(BLUNDER, Date="2026.01.06") + pgn(CLASSICAL, White="Bo", Black="Annie", Date="2026.03.03")
    results = clubs.table(clubs.season(lambda *_: 1000, [MARKUP, "Cy"], weeks=30))
    drop(page, {"games.pgn": games, "week.csv": results, "players.csv": "name,same_as\nAnnie,Ann"})
    sees(page, "#ranking", "4 players, 32 games")
    check_everybody_can_use(page)
    drop(page, {"week.csv": "milk and eggs"})
    sees(page, "dialog .error", "week.csv")
    drop(page, {"week.csv": results.replace("Cy", "Bo")})
    sees(page, "#answer:not(.stale) #ranking", "3 players, 32 games")
    with page.expect_download() as saved:
        page.get_by_role("link", name="CSV").click()
    assert MARKUP in saved.value.path().read_text("utf-8")
    page.get_by_role("link", name=MARKUP).click()
    sees(page, ".answer", f"{MARKUP} has a club rating of")
    expect(page.locator("#club-path svg")).to_be_visible()
    check_everybody_can_use(page)
    visit("/club").get_by_role("link", name="Ann", exact=True).press("Enter")
    sees(page, "#strength", "From 2 games")


def test_a_player_is_exported_removed_and_imported(visit, ann):
    page = visit("/kept")
    check_everybody_can_use(page)
    with page.expect_download() as saved:
        page.get_by_role("link", name="Export everything").click()
    page.once("dialog", lambda question: question.accept())
    page.get_by_role("button", name="Remove Ann").click()
    sees(page, "#notices", "Removed")
    assert not subjects.listed("player")
    page.set_input_files("#import-file", saved.value.path())
    sees(page, "#notices", "Imported 1 player")
    sees(page, "[data-subject]", "ann.pgn")


def test_without_the_token_a_page_says_where_to_find_it(page, web, ann):
    page.goto(f"{web.url}/practice")
    sees(page, "main", "Open the address from your terminal")
    check_everybody_can_use(page)
    (door := web.app.state.folder / "door.html").write_text(
        f'<meta http-equiv="refresh" content="0; url={web.url}/?token={web.app.state.token}">'
    )
    page.goto(door.as_uri(), wait_until="commit")
    page.get_by_role("link", name="Practice", exact=True).click()
    sees(page, "#task", "you played")
