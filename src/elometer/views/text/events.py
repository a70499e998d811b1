"""A crosstable, a player's norms, and the table of norms."""

from elometer.ratings.events.norm_checks import NormCheck, NormTable
from elometer.ratings.events.tournaments import Tournament
from elometer.ratings.norms import requirements
from elometer.ratings.norms.checking import Norm
from elometer.ratings.norms.conditions import Person
from elometer.views.formats import figure, points, signed
from elometer.views.pages.event_pages import NOT_CHECKED, norm_summary
from elometer.views.rating_notes import (
    event_notes,
    is_about_norms,
    norm_table_notes,
    tie_break_cells,
    tie_break_headings,
)
from elometer.views.text.screen import footnotes, heading, list_skipped, say, table


def show_tournament(event: Tournament) -> None:
    say(f"{event.name}: {len(event.players)} players, {event.rounds} rounds, {event.format}", "bold")
    has_norms = is_about_norms(event)
    rows = [
        (
            *(p.rank, p.title, p.name, p.federation, p.rating, points(p.score), *tie_break_cells(event, p)),
            *(p.games, p.average_opponent),
            *(p.performance, figure(p.k, 1) + "?" * p.k_guessed, signed(p.change), p.new_rating),
            *[norm_summary(p)] * has_norms,
        )
        for p in event.players
    ]
    who = (">Rank", "", "Name", "Fed.", ">Rating", ">Score", *(f">{name}" for name in tie_break_headings(event)))
    table((*who, ">Games", ">Average", ">Perf.", ">K", ">Change", ">New", *["Norms"] * has_norms), rows)
    list_skipped(event.skipped)
    notes = []
    if any(player.k_guessed for player in event.players):
        notes.append(
            "A K with ? is a guess. --write-players FILE makes a list to fill in and give back with --players."
        )
    if has_norms and any(map(norm_summary, event.players)):
        notes.append("`elometer norm FILE --player NAME` explains a norm, and names any fact that is missing.")
    footnotes(event_notes(event, *notes))


def show_norms(found: NormCheck) -> None:
    say(f"{found.player.name}: {found.event}, under the rules of {found.date}", "bold")
    for norm in found.to_earn:
        _show_norm(norm, in_full=norm is found.sheets[0])
    footnotes([NOT_CHECKED])


def _show_norm(norm: Norm, in_full: bool) -> None:
    figures = f", average {norm.average_opponent}, performance {norm.performance}" if norm.performance else ""
    where = f" in {norm.event}" if norm.event else ""
    heading(f"{norm.title} norm: {norm.status} ({points(norm.score)} from {norm.games}{figures}){where}")
    if in_full:
        rows = [
            (n.round, who.name, who.title, who.federation, who.rating, n.counted_rating, points(n.score), n.remark)
            for n in norm.lines
            for who in [n.opponent or Person("")]
        ]
        table((">Round", "Opponent", "Title", "Fed.", ">Rating", ">Counts as", ">Score", "Remark"), rows, indent=2)
        say()
    shown = norm.tests if in_full and norm.status != "possible" else ()
    for test in shown:
        say(f"{'pass' if test.passed else 'open' if test.passed is None else 'FAIL'}  {test.text}", indent=2)
    for reason in (reason for reason in norm.reasons if all(reason != test.text for test in shown)):
        say(reason, indent=2)
    if norm.needs:
        ways = [
            (f"{points(need.score)} from the next {need.games}", f"{need.average} or more", need.dropped or None)
            for need in norm.needs
        ]
        table((">Still needed", "Against an average of", ">Wins dropped" * any(way[2] for way in ways)), ways, indent=2)
    elif norm.status == "possible":
        say("It depends on which opponents come, and on which games can then be dropped.", indent=2)
    if norm.counts_as:
        say(f"It counts as {norm.counts_as} games towards the title.", indent=2)
    for note in norm.notes:
        say(note, "dim", indent=2)


def show_norm_table(found: NormTable, only: str | None) -> None:
    titles = [title for title in requirements.TITLES if only in (None, title)]
    say(f"Least average of opponents for a norm in {found.games} games, under the rules of {found.date}", "bold")
    cells = ((points(row.score), f"{row.percent}%", *(row.least_average[t] for t in titles)) for row in found.table)
    table((">Score", ">", *(f">{title}" for title in titles)), cells, indent=2)
    footnotes(norm_table_notes(found))
