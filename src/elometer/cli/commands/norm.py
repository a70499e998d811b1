import os
from typing import Any

from elometer.cli.calls import Out, Writing, command
from elometer.io import terminal
from elometer.io.outputs import STDOUT
from elometer.options.request import option
from elometer.ratings.events.norm_checks import NormRequest, NormTableRequest, check_norms, norm_table
from elometer.views.pages.event_pages import norm_sheet_html
from elometer.views.text.events import show_norm_table, show_norms


class NormCall(Writing, NormRequest):
    WORDS, WITHOUT_FLAG = ("games", "[FILE|GAME...]"), ("files",)
    html: Out = option("Sheet", "Write a sheet to print and sign.")

    @classmethod
    def arrange(cls, given: dict[str, Any]) -> None:
        if not all(map(_is_game, given["games"])):
            given["files"] = given.pop("games")


def _is_game(word: str) -> bool:
    return (":" in word or word.lower() == "bye") and "\\" not in word and not os.path.exists(word)


@command(NormCall, "Give an event's file, or games such as 2450/GM/GER:1, or neither for the table.")
def norm(call: NormCall) -> None:
    if not (call.games or call.files or call.html or call.player):
        return call.answer(norm_table(call.as_a(NormTableRequest)), lambda table: show_norm_table(table, call.title))
    page = call.outputs(*call.files, call.players).optional(call.html, "a norm sheet")
    found = check_norms(call, lambda note: terminal.warn([note]))
    terminal.warn(found.warnings)
    if page:
        page.write(norm_sheet_html(found))
    if call.html != STDOUT:
        call.answer(found, show_norms)
