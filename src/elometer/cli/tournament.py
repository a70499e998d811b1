"""`elometer tournament`."""

import os
from argparse import Namespace

from elometer.cli import output
from elometer.errors import UsageError
from elometer.jobs.tournaments import Tournament, summary, tournament
from elometer.report import event_pages
from elometer.report.formats import figure, points, signed
from elometer.report.rating_notes import event_notes
from elometer.words import plural


def run(args: Namespace) -> None:
    if args.write_players and os.path.isfile(args.write_players):
        raise UsageError(f"{args.write_players} exists, and may hold your own entries; choose another name")
    if args.json + [args.html, args.csv, args.write_players].count("-") > 1:
        raise UsageError("only one output can go to standard output; write the rest to files")
    flags = ("k", "date", "players", "event", "rounds", "format", "host", "exemption", "speed", "system", "bonus")
    event, inputs = tournament(args.files, **{flag: getattr(args, flag) for flag in flags}), [*args.files, args.players]
    output.warn(event.warnings)
    pages = (
        (args.html, event_pages.crosstable_html),
        (args.csv, event_pages.crosstable_csv),
        (args.write_players, event_pages.players_csv),
    )
    written = [(path, page) for path, page in pages if path]
    for path, page in written:
        output.deliver(path, page(event), inputs)
    if args.json:
        output.print_json(summary(event))
    elif any(path == "-" for path, _ in written):
        output.warn([skipped.message for skipped in event.skipped])
    elif written:
        output.say(f"Wrote {', '.join(path for path, _ in written)}: {plural(len(event.players), 'player')}.")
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
