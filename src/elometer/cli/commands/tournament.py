from elometer.cli.calls import Out, Writing, command
from elometer.io import terminal
from elometer.io.outputs import STDOUT
from elometer.notes import plural
from elometer.options.request import option
from elometer.ratings.events.tournaments import TournamentRequest, rate_event
from elometer.views.pages import event_pages
from elometer.views.text.events import show_tournament
from elometer.views.text.screen import list_skipped, say


class TournamentCall(Writing, TournamentRequest):
    WORDS = ("files", "FILE...")
    html: Out = option("Page", "Write a page to print.")
    csv: Out = option("Table", "Write the table for a spreadsheet.")
    write_players: Out = option("Players' file", "Write a players' file to fill in.")


@command(TournamentCall)
def tournament(call: TournamentCall) -> None:
    outputs = call.outputs(*call.files, call.players)
    pages = (
        (call.html, "a crosstable page", event_pages.crosstable_html),
        (call.csv, "a crosstable in CSV", event_pages.crosstable_csv),
        (call.write_players, "a players' file", event_pages.players_csv),
    )
    written = [(outputs.claim(name, kind), page) for name, kind, page in pages if name is not None]
    event = rate_event(call)
    terminal.warn(event.warnings)
    for target, page in written:
        target.write(page(event))
    names = [target.name for target, _ in written]
    if call.json or not written:
        call.answer(event, show_tournament)
    elif STDOUT in names:
        terminal.warn([skipped.message for skipped in event.skipped])
    else:
        say(f"Wrote {', '.join(names)}: {plural(len(event.players), 'player')}.")
        list_skipped(event.skipped)
