from dataclasses import replace

import chess
import pytest
from conftest import BLUNDER, example_games, insights, pgn

from elometer.views.pages.report import report_html

MARKUP = "</script><img src=x onerror=window.hit=1><!--<script>"
SPECIAL = "1. e4 d5 2. e5 f5 3. exf6 Nc6 4. fxg7 Bg4 5. gxh8=N Qd7 6. Nf3 O-O-O 7. Be2 a6 8. O-O h6 1/2-1/2"
SHUFFLED = {"Variant": "Chess960", "FEN": "nrkbbnqr/pppppppp/8/8/8/8/PPPPPPPP/NRKBBNQR w KQkq - 0 1"}
LATE_START = {"FEN": "4k3/8/8/8/8/8/4P2p/4K3 b - - 0 40"}


@pytest.fixture(scope="module")
def found(tmp_path_factory, stockfish):
    hostile = pgn(BLUNDER.replace("6.", f"{{{MARKUP}}} 6."), White="Example", Black=MARKUP, Opening=MARKUP)
    games = [
        *example_games()[:6],
        hostile.replace("[Black ", '[WhiteElo "1500"]\n[BlackElo "1300"]\n[Black '),
        pgn(SPECIAL, White="Example"),
        pgn("1. e3 e6 2. Be2 Be7 3. O-O-O Nb6 *", White="Example", **SHUFFLED),
        pgn("40... h1=Q+ 41. Kd2 Qd5+ 0-1", Black="Example", **LATE_START),
        pgn("1. e4 e5 2. Ke3 Ke7 *", White="Example"),
    ]
    path = tmp_path_factory.mktemp("private-folder") / "games.pgn"
    path.write_text("".join(games))
    return insights(path, mistakes=4, review=10, cache=False)


@pytest.fixture
def show(page, tmp_path):
    def show(found):
        (tmp_path / "report.html").write_bytes(report_html(found))
        page.goto((tmp_path / "report.html").as_uri())
        page.wait_for_selector("#board piece")
        return page

    return show


def number_of(found, first_moves):
    return next(game.number for game in found.games if " ".join(game.board.san).startswith(first_moves))


def men_on(page):
    script = (
        """() => [...document.querySelectorAll('#board piece:not(.fading, .ghost)')].map(p => [p.cgKey, p.cgPiece])"""
    )
    page.locator("#board .anim, #board .fading").first.wait_for(state="detached")
    return dict(page.evaluate(script))


def test_the_answer_comes_first_and_every_chart_is_drawn(show, found):
    page = show(found)
    assert page.inner_text(".big") == str(found.estimate.rating) and page.locator(".big").count() == 1
    assert page.locator(".big").bounding_box()["y"] < page.locator("#plan").bounding_box()["y"] < 900
    assert [page.locator(f"#{name} > svg").count() for name in ("levels", "path", "cluster", "curve", "graph")] == [
        1
    ] * 5
    assert page.locator("#cluster circle").count() == found.estimate.games


def test_markup_in_names_and_tags_stays_text(show, found):
    page = show(replace(found, player=MARKUP))
    page.click(f"#list [data-game='{number_of(found, 'e4 e5 Nf3 Nc6 Bc4 Bc5 c3 Nf6 Qa4')}']")
    assert page.inner_text("h1") == MARKUP and page.inner_text("#far-name").startswith(MARKUP)
    assert page.locator("img").count() == 0 and page.evaluate("window.hit") is None


def test_the_page_names_what_was_left_out_but_no_folder(found):
    html = report_html(found).decode()
    assert "games.pgn:" in html and "private-folder" not in html


@pytest.mark.parametrize("first_moves", ["e4 d5 e5 f5", "e3 e6 Be2 Be7 O-O-O", "h1=Q+"])
def test_stepping_by_keyboard_shows_each_true_position(show, found, first_moves):
    page, number = show(found), number_of(found, first_moves)
    page.click(f"#list [data-game='{number}']")
    game = found.games[number - 1].game
    board = game.board()
    for move in game.moves:
        board.push_uci(move)
        page.keyboard.press("ArrowRight")
        page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
        assert men_on(page) == {
            chess.square_name(square): f"{chess.COLOR_NAMES[man.color]} {chess.piece_name(man.piece_type)}"
            for square, man in board.piece_map().items()
        }


def test_a_mistake_opens_on_the_board_with_both_moves_marked_differently(show, found):
    page, mistake = show(found), found.mistakes[0]
    page.click("#moments .mistakes button")
    assert mistake.text in page.inner_text("#remark")
    assert page.inner_text("#moves .now").startswith(mistake.played + "?")
    page.locator("#board .cg-shapes line").nth(1).wait_for(state="attached")
    looks = page.eval_on_selector_all(
        "#board .cg-shapes line", "lines => lines.map(getComputedStyle).flatMap(s => [s.stroke, s.strokeWidth])"
    )
    assert len(set(looks)) == 4


def test_the_plan_opens_its_examples_on_the_board(show, found):
    page, example = show(found), found.plan.items[0].examples[0]
    assert page.inner_text("#plan h3 >> nth=0") == found.plan.items[0].title
    page.click("#plan .mistakes button")
    assert page.get_attribute("#moves .now", "data-at") == str(example.ply)
    assert f"Game {example.game} " in page.inner_text("#game-facts")


def test_a_review_plays_through_the_engines_lines(page, write, tmp_path, cli):
    path = write(pgn("1. e4 e5 2. Qh5 Nc6 3. Bc4 Nf6 4. d3 Nxh5 0-1", White=MARKUP))
    cli("review", path, "-o", tmp_path / "review.html")
    page.goto((tmp_path / "review.html").as_uri())
    page.click(".mistakes [data-ply='6']")
    page.click("#lines [data-line='0'][data-length='1']")
    page.keyboard.press("ArrowRight")
    page.wait_for_selector("#board .check", state="attached")
    assert men_on(page)["f7"] == "white queen"
    page.keyboard.press("Escape")
    page.wait_for_selector("#board .check", state="hidden")
    assert men_on(page)["h5"] == "white queen"
    assert page.inner_text("#near-name") == MARKUP and page.locator("img").count() == 0


def test_a_row_of_a_breakdown_lists_its_games(show, found):
    page = show(found)
    page.click("[data-tab=colour]")
    page.click("#colour tbody tr:last-child button")
    assert page.locator("#list tr").count() == found.breakdowns["colour"][1].games
    assert not page.is_visible("#opening_white")


def test_the_positions_to_retry_can_be_saved(show, found):
    page = show(found)
    with page.expect_download() as download:
        page.click("#retry")
    assert download.value.path().read_text().count("[FEN ") == len(found.mistakes) == 4


def test_it_fits_a_phone_follows_the_dark_and_prints_in_light(show, found, page):
    page.set_viewport_size({"width": 360, "height": 700})
    page.emulate_media(color_scheme="dark")
    show(found)
    background = "getComputedStyle(document.body).backgroundColor"
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    figures = [cell.bounding_box() for cell in page.locator("#opening_white tbody tr:first-child td:visible").all()]
    assert len(figures) >= 4 and all(box["width"] > 25 and box["x"] + box["width"] <= 360 for box in figures)
    assert page.evaluate(background) == "rgb(22, 21, 18)"
    page.emulate_media(media="print")
    assert page.evaluate(background) == "rgb(255, 255, 255)" and page.is_visible("#colour")


def test_a_report_without_an_engine_or_an_estimate_still_works(show, write):
    page = show(insights(write(pgn("1. e4 e5 2. Nf3 Nc6 1-0")), player="Ann", method="instant"))
    page.click("[data-step='9999']")
    assert "No estimate" in page.inner_text("#strength") and page.inner_text("#remark").startswith("2…Nc6")


def test_a_thousand_games_stay_under_five_megabytes(show, found):
    usual = [game for game in found.games if game.game.clocks]
    reviewed = next(game for game in usual if game.review)
    usual = [reviewed, *(replace(usual[n % len(usual)], review=None) for n in range(9))]
    many = replace(
        found,
        games=tuple(replace(usual[n % len(usual)], number=n + 1) for n in range(1000)),
        plan=replace(found.plan, items=()),
        opening_errors=(),
    )
    many = replace(many, mistakes=(), upsets=())
    assert sum(len(game.game.moves) for game in many.games) > 70_000
    assert len(report_html(many)) < 5_000_000 and show(many).locator("#list tr").count() == 1000
