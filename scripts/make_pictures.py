"""Writes the README's pictures: the app on examples/rapid.pgn, in Chromium."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

ROOT = Path(__file__).parent.parent


def take(page: Page) -> None:
    def picture(name: str) -> None:
        page.mouse.move(0, 0)
        page.wait_for_timeout(500)  # for the pieces to arrive
        page.screenshot(path=ROOT / "docs" / f"{name}.png")

    page.set_input_files(".drop [type=file]", ROOT / "examples" / "rapid.pgn")
    page.wait_for_selector("#work[data-done]", state="attached")
    page.wait_for_selector("#due")
    picture("web")
    page.locator("#plan .mistakes button", has_text="mate").first.click()
    page.click("#in-review")
    page.wait_for_selector("#work[data-done]", state="attached")
    page.emulate_media(color_scheme="dark")
    picture("review")


if __name__ == "__main__":
    command = [sys.executable, "-m", "elometer", "serve", "--port", "0", "--no-browser", "--json"]
    with (
        tempfile.TemporaryDirectory() as home,
        subprocess.Popen(command, env={**os.environ, "ELOMETER_HOME": home}, stdout=subprocess.PIPE) as server,
        sync_playwright() as playwright,
    ):
        try:
            path = os.environ.get("CHROMIUM") or shutil.which("chromium")
            browser = playwright.chromium.launch(
                executable_path=path, args=["--disable-background-networking", "--disable-quic"]
            )
            tab = browser.new_page(viewport={"width": 1280, "height": 840})
            tab.set_default_timeout(600_000)
            tab.goto(json.loads(server.stdout.readline())["url"])
            take(tab)
        finally:
            server.terminate()
