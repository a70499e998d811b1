"""`elometer tournament`."""

from argparse import Namespace

from elometer.cli import output
from elometer.io import terminal
from elometer.io.outputs import STDOUT, Outputs
from elometer.notes import plural
from elometer.ratings.events.tournaments import Tournament, summary, tournament
from elometer.views.formats import figure, points, signed
from elometer.views.pages import event_pages
from elometer.views.rating_notes import event_notes


def run(args: Namespace) -> None:
    outputs = Outputs([*args.files, args.players], args.force, args.json)
    pages = (
        (args.html, "a crosstable page", event_pages.crosstable_html),
        (args.csv, "a crosstable in CSV", event_pages.crosstable_csv),
        (args.write_players, "a players' file", event_pages.players_csv),
    )
    written = [(outputs.claim(name, kind), page) for name, kind, page in pages if name is not None]
    flags = ("k", "date", "players", "event", "rounds", "format", "host", "exemption", "speed", "system", "bonus")
    event = tournament(args.files, **{flag: getattr(args, flag) for flag in flags})
    terminal.warn(event.warnings)
    for target, page in written:
        target.write(page(event))
    names = [target.name for target, _ in written]
    if args.json:
        output.print_json(summary(event))
    elif STDOUT in names:
        terminal.warn([skipped.message for skipped in event.skipped])
    elif written:
        output.say(f"Wrote {', '.join(names)}: {plural(len(event.players), 'player')}.")
        output.list_skipped(event.skipped)
    else:
        _show(event)


def _show(event: Tournament) -> None:
    output.say(f"{event.name}: {len(event.players)} players, {event.rounds} rounds, {event.format}", "bold")
    rows = [
        (
            *(
                p.rank,
                p.title,
                p.name,
                p.federation,
                p.rating,
                points(p.score),
                p.games,
                p.average_opponent,
                p.performance,
            ),
            *(figure(p.k, 1) + "?" * p.k_guessed, signed(p.change), p.new_rating, event_pages.norm_summary(p)),
        )
        for p in event.players
    ]
    headings = (
        ">Rank",
        "",
        "Name",
        "Fed.",
        ">Rating",
        ">Score",
        ">Games",
        ">Average",
        ">Perf.",
        ">K",
        ">Change",
        ">New",
        "Norms",
    )
    output.table(headings, rows)
    output.list_skipped(event.skipped)
    notes = []
    if any(player.k_guessed for player in event.players):
        notes.append(
            "A K with ? is a guess. --write-players FILE makes a list to fill in and give back with --players."
        )
    if any(map(event_pages.norm_summary, event.players)):
        notes.append("`elometer norm FILE --player NAME` explains a norm, and names any fact that is missing.")
    output.notes(event_notes(event, *notes))
