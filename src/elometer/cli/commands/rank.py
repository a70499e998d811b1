import gc

from elometer.cli.calls import Out, Writing, command
from elometer.cli.progress import watching
from elometer.io import terminal
from elometer.io.outputs import STDOUT
from elometer.notes import plural
from elometer.options.request import Switch, Text, option
from elometer.play.rank import ranking
from elometer.play.rank.folders import club_files
from elometer.play.rank.request import RankRequest
from elometer.views.pages.rank_page import ranking_html
from elometer.views.tables.rank_table import ranking_csv
from elometer.views.text.ranking import show_ranking
from elometer.views.text.screen import footnotes, list_skipped, say


class RankCall(Writing, RankRequest):
    WORDS = ("files", "FILE...")
    html: Out = option("Page", "Write a page to print and pin up.", flags=["--html", "-o"])
    csv: Out = option("Table", "Write the list for a spreadsheet; it also serves as a players' file.")
    title: Text = option("Title", "The page's heading.")
    paths: Switch = option("Paths", "Print each player's rating period by period.", False)


@command(RankCall)
def rank(call: RankCall) -> None:
    gc.set_threshold(50_000)  # reading makes many objects and no cycles
    outputs = call.outputs(*club_files(call.files), call.players)
    page, table = (
        outputs.optional(call.html, "a rating list's page"),
        outputs.optional(call.csv, "a rating list in CSV"),
    )
    with watching("Judging games") as signs:
        found = ranking.rank(call, signs.get("progress"))
    terminal.warn(found.warnings)
    if page:
        page.write(ranking_html(found, call.title))
    if table:
        table.write(ranking_csv(found))
    names = [target.name for target in (page, table) if target]
    if call.json or not names:
        call.answer(found, lambda answer: show_ranking(answer, call.paths))
    elif STDOUT in names:
        terminal.warn([*found.notes, *(skipped.message for skipped in found.skipped)])
    else:
        say(f"Wrote {', '.join(names)}: {plural(len(found.players), 'player')}.")
        list_skipped(found.skipped)
        footnotes(found.notes)
