"""The pages, in a real browser."""

import re

import fake_sites
import pytest
import web_server
from conftest import BLUNDER, example_games, pgn
from playwright.sync_api import expect

web, gated_engine, sites = web_server.web, web_server.gated_engine, fake_sites.sites

MARKUP = "<img src=x onerror=alert(1)>"
PASTE = """text => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", text);
    document.body.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
}"""


@pytest.fixture
def visit(page, web):
    def visit(path):
        page.goto(web.url + path)
        return page

    page.set_default_timeout(1000 * web_server.PATIENCE)
    expect.set_options(timeout=1000 * web_server.PATIENCE)
    yield visit
    expect.set_options(timeout=None)


def sees(page, selector, text):
    expect(page.locator(selector)).to_contain_text(text)


def drop(page, text, name):
    files = page.evaluate_handle(
        "([text, name]) => { const all = new DataTransfer(); all.items.add(new File([text], name)); return all; }",
        [text, name],
    )
    page.dispatch_event("main", "drop", {"dataTransfer": files})


def test_the_calculator_works_by_keyboard_alone(visit):
    page = visit("/calc")
    for key in ("Tab", "Enter", "Tab"):  # by the link that skips the header
        page.keyboard.press(key)
    page.keyboard.type("1600")
    for tabs, text in ((3, "1800"), (5, "20")):
        for _ in range(tabs):
            page.keyboard.press("Tab")
        page.keyboard.type(text)
    page.keyboard.press("Enter")
    sees(page, "#answer .headline", "1615 +15.2 from 1600")
    sees(page, "#answer .figures", "Expected score0.24")
    sees(page, "#spoken", "1615")
    assert page.locator("[data-chart] circle").count() == 2

    page.get_by_label("Number of games").fill("3")
    page.get_by_label("Result").select_option("Loss")
    page.get_by_label("Result").press("Enter")
    sees(page, "#answer .headline", "1586 -14.1")


def test_bad_input_has_its_message_beside_it_and_is_kept(visit):
    page = visit("/calc")
    page.get_by_label("Your rating").fill("1600")
    page.get_by_label("Opponent's rating").fill("1700")
    page.get_by_text("Add an opponent").click()
    page.keyboard.type("17OO")
    page.fill("#k", MARKUP)
    page.keyboard.press("Enter")
    sees(page, ".row:has([aria-invalid]) .error", "A rating must be a number, not '17OO'")
    sees(page, "[data-name=k] .error", MARKUP)
    second = page.get_by_label("Opponent's rating").nth(1)
    expect(second).to_be_focused()
    expect(second).to_have_accessible_description(re.compile("17OO"))
    assert (second.input_value(), page.input_value("#k"), page.input_value("#rating")) == ("17OO", MARKUP, "1600")

    page.get_by_label("Remove opponent 2").click()
    page.fill("#k", "")
    page.select_option("#system", "FIDE")
    page.get_by_text("More rules").click()
    page.fill("#birth_year", "19")
    page.get_by_text("More rules").click()
    page.press("#k", "Enter")
    sees(page, "details[open] [data-name=birth_year] .error", "“Birth year” must be from")
    page.select_option("#system", "Elo")  # which has no use for it
    page.press("#k", "Enter")
    sees(page, "#answer .notes", "Give “K” for another.")
    assert page.locator(".error, [aria-invalid]").count() == 0


def test_the_calculator_reads_a_dropped_pgn_whose_names_stay_text(visit):
    page = visit("/calc")
    games = (pgn("1. e4 e5 1-0", White=MARKUP, Black=f"<i>{n}", WhiteElo=1600, BlackElo=1800) for n in "ab")
    drop(page, "".join(games) + pgn(White=MARKUP), f"{MARKUP}.pgn")
    page.get_by_role("button", name="Calculate").click()
    sees(page, "#answer [data-say]", MARKUP)
    sees(page, "#answer tbody", "<i>b")
    expect(page.locator("#answer details li")).to_have_text(re.compile(r"^.img src=x onerror=alert\(1\).\.pgn:"))
    assert page.locator("main img, main i").count() == 0


@pytest.mark.parametrize(
    ("path", "words"),
    [
        ("/calc", "1639 +39.4"),
        ("/performance", "2601 for 6 from 9 against an average of 2476"),
        ("/norm", "IM normAchieved"),
        ("/plan/event", "Under 2000"),
        ("/plan/goal", "4.2 months"),
        ("/plan/opponents", "50 points underrated"),
        ("/match", "1½–½"),
        ("/tournament", "4 players, 3 rounds, round robin"),
    ],
)
def test_each_page_answers_its_example_and_fits_a_phone(visit, page, path, words):
    page.set_viewport_size({"width": 360, "height": 700})
    page.emulate_media(color_scheme="dark")
    visit(path).get_by_text("Try an example").click()
    sees(page, "#answer:has([data-say])", words)
    expect(page.locator("[data-say]").first).to_be_in_viewport()
    assert page.locator("[data-chart]").count() == page.locator("[data-chart] svg").count()
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    has_minor_columns = path in ("/match", "/plan/event", "/plan/opponents", "/tournament")
    assert (page.locator("#answer th:not(:visible)").count() > 0) == has_minor_columns
    unnamed = "all => all.filter(one => !one.hidden && !one.ariaLabel && !one.labels.length).map(one => one.name)"
    assert page.locator("input, select, textarea").evaluate_all(unnamed) == []


def test_rows_keep_names_whole_and_an_unfinished_event_shows_what_is_needed(visit):
    page = visit("/match")
    for label, text in (("Home player's name", f"no1-v+:={MARKUP}"), ("Home rating", "2100"), ("Away rating", "2100")):
        page.get_by_label(label).nth(2).fill(text)
    page.keyboard.press("Enter")
    sees(page, "[aria-label='Home team'] tbody", f"1 no1-v+:={MARKUP}")
    sees(page, "[aria-label='Home team'] tbody", "+10.0 / +0.0 / -10.0")

    page.get_by_label("Result").nth(2).select_option("-/+")
    page.get_by_label("Home rating").nth(2).fill("0")
    page.keyboard.press("Enter")
    sees(page, "#answer .headline", "0–1")
    sees(page, "[aria-label='Home team'] tbody", "unrated")
    sees(page, "[aria-label='Away team'] tbody", "forfeit")

    visit("/norm").get_by_label("Result").first.select_option("Pairing bye")
    page.get_by_label("Federation", exact=True).nth(1).fill("Germany")
    page.keyboard.press("Enter")
    expect(page.get_by_role("group", name="round 2").locator(".error")).to_have_count(2)
    page.get_by_label("Federation", exact=True).nth(1).fill("ger")
    page.get_by_label("Opponent's rating").nth(1).fill("2500")
    page.get_by_label("Result").nth(1).select_option("Win")
    page.get_by_label("Opponent's name").nth(1).fill("Lee, Ann")
    page.get_by_role("button", name="Calculate").click()
    sees(page, "[aria-label=Rounds] tbody", "does not count: pairing-bye")
    sees(page, "[aria-label=Rounds] tbody", "Lee, Ann")
    sees(page, "#answer", "Of the 7 opponents left, 4 must be title-holders")


def test_a_tournament_is_searched_and_saved(visit):
    page = visit("/tournament")
    page.get_by_label("Paste a TRF").fill(f"name,rating,r1\n{MARKUP},2000,2w1\nBo,1900,1b0")
    page.keyboard.press("Control+Enter")
    sees(page, "tbody", MARKUP)
    page.get_by_label("Find a player").fill("bo")
    expect(page.locator("tbody tr:visible")).to_have_count(1)
    with page.expect_download() as saved:
        page.get_by_role("button", name="CSV").click()
    assert MARKUP in saved.value.path().read_text("utf-8")


def test_a_dropped_file_gets_the_instant_estimate_then_the_engines_then_a_report(visit, gated_engine):
    page = visit("/")
    drop(page, pgn(f"{{{MARKUP}}} {BLUNDER}", White=MARKUP) + example_games()[0].replace("Example", MARKUP), "my.pgn")
    sees(page, "#stage", "The engine")
    sees(page, "#estimate h2", f"{MARKUP} plays like Instant estimate")
    page.get_by_role("button", name="Cancel").press("Enter")
    sees(page, ".banner", "Cancelled")
    expect(page.locator("#estimate .big")).to_have_text(re.compile(r"^\d+$"))

    gated_engine[0].touch()
    page.keyboard.press("Enter")  # on "Go on"
    sees(page, "#method", "Stockfish")
    sees(page, "#report", "Your report is ready")
    expect(page.locator("#progress")).to_be_hidden()
    rating = page.inner_text("#estimate .big")
    assert page.locator("main img").count() == 0

    page.reload()
    with page.expect_download() as saved:
        page.get_by_role("link", name="Download").click()
    assert rating in saved.value.path().read_text("utf-8")
    page.goto(page.get_by_role("link", name="Open the report").evaluate("link => link.href"))
    sees(page, "body", MARKUP)
    expect(page.locator(".chart svg").first).to_be_visible()


def test_pasted_games_ask_for_the_player_and_need_no_engine(visit, monkeypatch, tmp_path):
    monkeypatch.setenv("ELOMETER_ENGINE", str(tmp_path / "gone"))
    page = visit("/")
    page.evaluate(PASTE, "milk and eggs")
    sees(page, "[data-name=files] .error", "Pasted text")
    assert page.input_value("textarea") == "milk and eggs"
    page.fill("textarea", "")
    page.evaluate(PASTE, example_games()[0].replace("Example", MARKUP))
    page.get_by_role("button", name=MARKUP).click()
    sees(page, "#report", "Your report is ready")
    sees(page, "#estimate", "No engine was used")
    sees(page, "#estimate h2", MARKUP)


def test_a_username_or_a_profile_is_enough(visit, sites, monkeypatch, tmp_path):
    monkeypatch.setenv("ELOMETER_ENGINE", str(tmp_path / "gone"))
    sites.add_chesscom("Ann", 3), sites.add_lichess("Bo", 3)
    page = visit("/")
    page.get_by_label("Chess.com").check()
    name = page.get_by_label("Username")
    name.fill("nobody")
    name.press("Enter")
    sees(page, "[data-name=account] .error", "no such account")
    assert name.input_value() == "nobody"
    for typed, words in (("ann", "Ann plays like"), ("lichess.org/@/bo/all", "Bo plays like")):
        name.fill(typed)
        name.press("Enter")
        sees(page, "#answer:has(#report)", words)
    page.get_by_label("PGN", exact=True).check()
    page.evaluate(PASTE, "https://www.chess.com/member/ann")
    sees(page, "#answer:has(#report)", "Ann plays like")


def test_a_changed_form_makes_the_answer_stale_and_is_remembered(visit):
    page = visit("/norm")
    page.get_by_text("Try an example").click()
    expect(page.locator("[data-sheet]")).to_be_enabled()
    page.get_by_text("Add a round").click()
    page.keyboard.press("Tab")  # past the name
    page.keyboard.type("2345")
    expect(page.locator("#answer.stale [data-sheet]")).to_be_disabled()
    page.keyboard.press("Enter")
    sees(page, "#answer:not(.stale):has([data-sheet]:enabled)", "does not count: pending")

    visit("/plan/event").fill("#rating", "1950")
    page.get_by_role("link", name="A goal").click()
    expect(page.locator("#games_a_month")).to_be_visible()
    expect(page.locator("#rating")).to_have_value("1950")
    page.go_back(), page.go_back()
    expect(page.get_by_label("Opponent's rating").nth(9)).to_have_value("2345")
    expect(page.get_by_label("Result").nth(1)).to_have_value("1")


def test_a_form_is_sent_once_while_it_is_busy(visit):
    page, sent = visit("/plan/goal"), []
    page.on("request", lambda request: request.method == "POST" and sent.append(request))
    page.fill("#rating", "1500")
    page.evaluate("() => { for (let time = 0; time < 12; time++) form.requestSubmit(); }")
    sees(page, "#answer", "From 1500 to 1600")
    assert len(sent) == 1


def test_games_add_up_and_the_tab_keeps_its_one_job(visit, web, gated_engine):
    page, games = visit("/"), example_games()
    page.evaluate(PASTE, games[0] + games[1])
    sees(page, "#estimate", "2 games")
    page.evaluate(PASTE, games[2])
    for number in (3, 4):
        sees(page, "#estimate", f"{number} games")
        drop(page, games[number], f"{number}.pgn")
    sees(page, "#estimate", "5 games")
    first = page.url.partition("job=")[2]

    visit("/calc"), visit("/")
    sees(page, "#estimate", "5 games")
    page.get_by_role("button", name="Estimate").click()  # the pasted games are still there
    sees(page, "#estimate", "3 games")
    assert web.get(f"/jobs/{first}").json()["state"] == "cancelled"
    page.reload()
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_text("Give the games again")).to_be_visible()

    page.evaluate("keep('job', 'forgotten')")
    visit("/").wait_for_function("() => kept('job') === null")
    assert page.locator(".error").count() == 0
    page.evaluate("showErrors(new Refusal({ error: 'one.pgn: empty' }))")
    sees(page, ".error", "one.pgn")
