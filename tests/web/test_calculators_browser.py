"""The calculators, in a real browser."""

import re

import browsing
import pytest
import web_server
from browsing import MARKUP, check_everybody_can_use, drop, sees
from conftest import pgn
from playwright.sync_api import expect

web, visit = web_server.web, browsing.visit


def calculate(page):
    page.get_by_role("button", name="Calculate").click()


def test_the_calculator_works_by_keyboard_alone(visit):
    page = visit("/calc")
    for key in ("Tab", "Enter", *["Tab"] * 7):  # by the link that skips the header, and past the calculators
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
    sees(page, "#answer .notes", "Give “K” to fix another.")
    assert page.locator(".error, [aria-invalid]").count() == 0


def test_the_calculator_reads_a_dropped_pgn_whose_names_stay_text(visit):
    page = visit("/calc")
    games = (pgn("1. e4 e5 1-0", White=MARKUP, Black=f"<i>{n}", WhiteElo=1600, BlackElo=1800) for n in "ab")
    drop(page, {f"{MARKUP}.pgn": "".join(games) + pgn(White=MARKUP)})
    calculate(page)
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
    visit(path).get_by_text("Try an example").click()
    sees(page, "#answer:has([data-say])", words)
    expect(page.locator("[data-say]").first).to_be_in_viewport()
    assert page.locator("[data-chart]").count() == page.locator("[data-chart] svg").count()
    has_minor_columns = path in ("/match", "/plan/event", "/plan/opponents", "/tournament")
    assert (page.locator("#answer th:not(:visible)").count() > 0) == has_minor_columns
    check_everybody_can_use(page)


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
    page.get_by_label("Federation", exact=True).nth(1).fill("Atlantis")
    page.keyboard.press("Enter")
    expect(page.get_by_role("group", name="round 2").locator(".error")).to_have_count(2)
    page.get_by_label("Federation", exact=True).nth(1).fill("ger")
    page.get_by_label("Opponent's rating").nth(1).fill("2500")
    page.get_by_label("Result").nth(1).select_option("Win")
    page.get_by_label("Opponent's name").nth(1).fill("Lee, Ann")
    calculate(page)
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


def test_an_answer_outlasts_a_reload_and_a_server_that_is_gone(visit):
    page = visit("/tournament")
    page.get_by_text("Try an example").click()
    sees(page, "#answer", "round robin")
    page.reload()
    expect(page.locator("#answer:not(.stale) [data-sheet]").first).to_be_enabled()
    page.route("**/tournament", lambda route: route.abort())
    calculate(page)
    sees(page, ".error", "does not answer")
    sees(page, "#answer:not(.stale)", "round robin")


def test_thousands_and_a_score_out_of_so_many_are_read_as_typed(visit):
    page = visit("/calc")
    for label, text in (("Your rating", "1,600"), ("Opponent's rating", "1,600"), ("Number of games", "1,000")):
        page.get_by_label(label).fill(text)
    calculate(page)
    sees(page, "#answer .figures", "1000 / 1000")
    visit("/performance").fill("#opponents", "2476")
    page.fill("#score", "6/9")
    calculate(page)
    sees(page, "#answer .headline", "2601 for 6 from 9")
    assert page.get_attribute("#score", "inputmode") is None  # a phone's number pad has no slash


def test_rows_can_be_had_back_after_the_example(visit):
    page = visit("/calc")
    page.get_by_label("Opponent's rating").fill("1234")
    page.get_by_text("Add an opponent").click()
    page.keyboard.type("1345")
    page.get_by_text("Try an example").click()
    sees(page, "#answer", "1639")
    page.reload()
    page.get_by_text("Put back what I had typed").click()
    assert [box.input_value() for box in page.get_by_label("Opponent's rating").all()] == ["1234", "1345"]
    assert page.input_value("#rating") == "" and page.locator("#answer.stale").count() == 1


@pytest.mark.parametrize("path", ["/calc", "/performance", "/norm", "/plan/event", "/match", "/tournament"])
def test_enter_starts_a_new_line_in_every_box_of_several(visit, path):
    page = visit(path)
    page.evaluate("form.addEventListener('submit', () => (window.sent = true))")
    for way in page.get_by_role("radio").all() or [None]:
        if way:
            way.check()
        for box in page.locator("textarea:visible").all():
            box.fill("1500")
            box.press("Enter")
            assert box.input_value() == "1500\n"
            last = box.element_handle()
    assert last and not page.evaluate("window.sent")


def test_a_files_own_ratings_stand_beside_ours(visit):
    page = visit("/calc")
    games = (
        pgn("1. e4 e5 1-0", Black=name, WhiteElo=elo, BlackElo=1600, WhiteRatingDiff=change, Date=f"2026.03.0{day}")
        for day, (name, elo, change) in enumerate([("Bo", 1600, "+7"), ("Cy", 1607, "+6")], 1)
    )
    drop(page, {"mine.pgn": "".join(games)})
    calculate(page)
    sees(page, "#answer .figures", "In the file1613")
    assert page.locator("#answer td:last-child").all_inner_texts() == ["1607", "1613"]


def event(names, ratings=None):
    """One round, in which the first of each pair wins."""
    rows = (
        f'"{name}",{ratings[at] if ratings else ""},{at + 2}w1'
        if at % 2 == 0
        else f'"{name}",{ratings[at] if ratings else ""},{at}b0'
        for at, name in enumerate(names)
    )
    return "name,rating,r1\n" + "\n".join(rows)


def test_a_search_puts_the_best_match_first_and_a_corrected_file_replaces_the_old(visit):
    page = visit("/tournament")
    drop(page, {"open.csv": event(["Wrong", "Names"])})
    drop(page, {"open.csv": event(["Ashlee, Jo", "Leeds, Al", "Kim, Lee", "Lée, Ann", "Roy, Bo", "Fox, Cy"])})
    calculate(page)
    sees(page, "#answer", "6 players")
    names = page.locator("tbody tr:visible .name")
    before = names.all_inner_texts()
    for wanted, found in (
        ("lee", ["Lée, Ann", "Kim, Lee", "Leeds, Al", "Ashlee, Jo"]),
        ("ann lee", ["Lée, Ann"]),
        ("", before),
    ):
        page.get_by_label("Find a player").fill(wanted)
        expect(names).to_have_text(found)


def test_a_pgn_and_a_players_file_dropped_together_are_both_used(visit):
    page = visit("/tournament")
    drop(page, {"players.csv": "name,rating,k\nAnn,1810,37\nBo,1720,20", "games.pgn": pgn("1. e4 e5 1-0")})
    calculate(page)
    sees(page, "tbody tr:first-child", re.compile(r"Ann\s+1810.*37", re.DOTALL))


def test_two_files_of_entrants_are_two_sections(visit):
    page = visit("/plan/event")
    page.fill("#rating", "1900")
    drop(
        page,
        {"open.csv": event("ABCD", [2200, 2100, 2000, 1900]), "minor.csv": event("EFGH", [1800, 1700, 1600, 1500])},
    )
    page.fill("#player", "D")  # who has entered only one of them
    calculate(page)
    expect(page.locator("#answer h2")).to_have_text(["Your rating after the event", "open.csv", "minor.csv"])


@pytest.mark.parametrize(
    ("ratings", "is_about_norms"), [(None, False), ([900, 700, 800, 600], False), ([2500] * 4, True)]
)
def test_a_childrens_event_has_no_talk_of_norms(visit, ratings, is_about_norms):
    page = visit("/tournament")
    drop(page, {"school.csv": event("ABCD", ratings)})
    page.get_by_text("About the event and its players", exact=True).click()
    page.fill("#rounds", "9")
    calculate(page)
    with page.expect_download() as saved:
        page.get_by_text("Crosstable to print").click()
    for text in (page.text_content("#answer"), saved.value.path().read_text("utf-8")):
        assert bool(re.search("norm(?!al)", text, re.IGNORECASE)) == is_about_norms
