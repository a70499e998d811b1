"""What the tests in a browser share. A test module takes the fixture with `visit = browsing.visit`, beside `web`."""

import pytest
import web_server
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

MARKUP = "<img src=x onerror=alert(1)>"
_PASTE = """text => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", text);
    document.body.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
}"""
_FILES = """files => {
    const all = new DataTransfer();
    for (const [name, text] of Object.entries(files)) all.items.add(new File([text], name));
    return all;
}"""


@pytest.fixture
def visit(page, web):
    def visit(path, tab=page):
        address, mark, move = path.partition("#")
        tab.goto(f"{web.url}{address}{'&' if '?' in address else '?'}token={web.app.state.token}{mark}{move}")
        return tab

    page.context.set_default_timeout(1000 * web_server.PATIENCE)
    expect.set_options(timeout=1000 * web_server.PATIENCE)
    yield visit
    expect.set_options(timeout=None)


def sees(page, selector, text):
    expect(page.locator(selector)).to_contain_text(text)


def paste(page, text):
    page.evaluate(_PASTE, text)


def drop(page, files):
    page.dispatch_event("main", "drop", {"dataTransfer": page.evaluate_handle(_FILES, files)})


def check_everybody_can_use(page):
    """On a desk in light and on a phone in dark: nothing sticks out, and axe-core finds nothing serious."""
    for width, scheme in ((1280, "light"), (360, "dark")):
        page.set_viewport_size({"width": width, "height": 800})
        page.emulate_media(color_scheme=scheme, reduced_motion="reduce")
        page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(() => setTimeout(done))))")
        assert page.evaluate("document.documentElement.scrollWidth") == width
        found = Axe().run(page).response["violations"]
        serious = [one for one in found if one["impact"] in ("serious", "critical")]
        assert not [(one["id"], node["html"], node["failureSummary"]) for one in serious for node in one["nodes"][:3]]
