from typing import Any

from elometer.cli.calls import Out, Writing, command
from elometer.errors import UsageError
from elometer.io import terminal
from elometer.notes import Note
from elometer.options.request import Switch, option
from elometer.ratings.calculator.calculation import CalcRequest, calculate, is_source
from elometer.views import charts
from elometer.views.formats import figure
from elometer.views.rating_notes import SYSTEM_NAMES
from elometer.views.text.calculator import show_calculation


class CalcCall(Writing, CalcRequest):
    WORDS, WITHOUT_FLAG = ("games", "GAME|FILE..."), ("files",)
    all_performances: Switch = option("All performances", "Show all four performance figures.", False)
    chart: Out = option("Chart", "Write the rating's path as a picture in SVG.")

    @classmethod
    def arrange(cls, given: dict[str, Any]) -> None:
        if given["player"] or any(map(is_source, given["games"])):
            given["files"] = given.pop("games")


@command(CalcCall, "A GAME is OPPONENT:RESULT, as in 1800:1 1900:0.5x3. A FILE is PGN, or an account: lichess:NAME.")
def calc(call: CalcCall) -> None:
    chart = None if call.chart is None else call.outputs(*call.files).claim(call.chart, "a chart of a rating")
    found = calculate(call)
    change, rated = found.change, found.rated
    terminal.warn(rated.warnings if rated else ())
    if chart:
        if not change.games:
            raise UsageError(Note("cli.no-path"))
        title = f"{figure(change.rating)} to {change.new_rating} ({SYSTEM_NAMES[change.system]})"
        chart.write(charts.path_in_svg(found.path, f"{rated.player}: {title}" if rated else title))
    if call.chart != "-":
        call.answer(found, lambda _: show_calculation(found, call.all_performances))
