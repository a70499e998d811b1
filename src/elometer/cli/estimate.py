"""`elometer estimate`."""

import gc
from argparse import Namespace
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import fields, replace
from functools import partial
from typing import Any

from elometer.cli import convert, output
from elometer.cli.output import say
from elometer.cli.watching import watching
from elometer.io import terminal
from elometer.io.outputs import Outputs
from elometer.notes import plural
from elometer.play.estimate.batches import batched
from elometer.play.estimate.estimation import Estimates, Request, estimate_each, strongest_first
from elometer.players.filters import Filters
from elometer.strength.results import Estimate
from elometer.views.formats import range_words, rating_words
from elometer.views.json_text import to_json
from elometer.views.tables.player_table import row_of, table_file

_FINE_PRINT = (
    "This is an informed guess, not a measurement: over twenty games it is typically within a couple of hundred "
    "points, and from one game much further off. Sites have different scales, so compare like with like."
)
_ACPL_FINE_PRINT = "By ACPL, solid players read a little high and wild attackers a little low."
_DETAILS: dict[str, Any] = {
    "equivalents": {},
    "conversions": (),
    "phases": (),
    "trend": None,
    "periods": (),
    "habits": (),
}


def run(args: Namespace) -> None:
    flags = {field.name: getattr(args, field.name) for field in fields(Request) if field.name in args}
    filters = Filters(args.since, args.until, pool=args.pool, played_in=args.played_in)
    request = Request(cache=not args.no_cache, filters=filters, **flags)
    gc.set_threshold(50_000)  # reading makes many objects and no cycles
    if args.json:
        _print_json(args, request)
    elif args.output is not None:
        counts: list[int] = []
        rest = _run(args, request, None, lambda found: counts.append(len(found)))
        say(f"Wrote {plural(sum(counts), 'player')} to {args.output}.")
        output.list_skipped(rest.skipped, most=None)
    else:
        _show(args, request)


def _run(
    args: Namespace,
    request: Request,
    view: Callable[[Estimate], Any] | None,
    take: Callable[[list[tuple[float, Any]]], object],
) -> Estimates:
    """`estimate_each` behind a progress bar, with the rows going to the output file on the way."""
    with ExitStack() as stack:
        write = None
        if args.output is not None:
            target = Outputs(args.files, args.force, args.json).claim(args.output, "a table of estimates")
            write = stack.enter_context(table_file(args.output, stack.enter_context(target.open())))

        def take_both(found: list[tuple[float, list[Any]]]) -> None:
            if write:
                write([row for _, (row, _) in found])
            take([(rank, shown) for rank, (_, shown) in found])

        signs = stack.enter_context(watching("Judging games"))
        rest = estimate_each(args.files, request, partial(_views, (write and row_of, view)), take_both, **signs)
    terminal.warn(rest.warnings)
    return rest


def _views(views: Sequence[Callable[[Estimate], Any] | None], player: Estimate) -> list[Any]:
    return [view and view(player) for view in views]


def _print_json(args: Namespace, request: Request) -> None:
    """Each player is turned into text where they are concluded, and the texts are never joined."""
    ranked: list[tuple[float, str]] = []
    head, tail = to_json(_run(args, request, to_json, ranked.extend)).split("[]", 1)
    terminal.write_utf8(f"{head}[")
    for number, texts in enumerate(batched(strongest_first(ranked), 1000)):
        terminal.write_utf8((", " if number else "") + ", ".join(texts))
    terminal.write_utf8(f"]{tail}\n")


def _show(args: Namespace, request: Request) -> None:
    ranked: list[tuple[float, Estimate]] = []

    def take(found: list[tuple[float, Estimate]]) -> None:
        for rank, player in found:  # a second player means a table, which shows no details
            ranked.append((rank, replace(player, **_DETAILS) if ranked else player))

    rest = _run(args, request, _without_games, take)
    found = replace(rest, players=tuple(strongest_first(ranked)))
    if len(found.players) == 1:
        _show_player(found.players[0])
    else:
        _show_table(found)
    output.list_skipped(found.skipped)
    if any(player.rating is not None for player in found.players):
        method = found.players[0].method
        engine = f"{found.engine} at depth {found.depth}" if found.engine else "no engine"
        say()
        say(f"Method: {method}, with {engine}. {_FINE_PRINT} {_ACPL_FINE_PRINT if found.engine else ''}", "dim")


def _without_games(player: Estimate) -> Estimate:
    return replace(player, per_game=())


def _show_player(player: Estimate) -> None:
    if player.rating is None:
        say(f"{player.name}: no estimate. {player.note}")
        return
    say(f"{player.name} plays like {rating_words(player.rating, player.scale)} at {player.scale.label}", "bold")
    used = f"{plural(player.games, 'game')}, {plural(player.moves, 'move')}"
    facts = [
        ("90% range", range_words(player.low, player.high, player.scale)),
        ("Confidence", player.confidence),
        ("Judged", used),
    ]
    if player.acpl is not None:
        facts.append(("ACPL", f"{player.acpl} (average centipawn loss)"))
    output.table(("", ""), facts, indent=2)
    if player.note:
        say(player.note, "yellow", indent=2)
    if len(player.parts) > 1:
        output.heading("How each part counted")
        rows = [
            (
                p.scale.label if p.known else f"Unknown, as {p.scale.label}",
                p.games,
                rating_words(p.rating, p.scale),
                range_words(p.low, p.high, p.scale),
                rating_words(p.equivalent, player.scale),
                f"{p.share:.0%}",
            )
            for p in player.parts
        ]
        headings = ("Pool", ">Games", ">Alone", ">90% range", f">At {player.scale.label}", ">Weight")
        output.table(headings, rows, indent=2)
    _show_explanations(player)
    output.heading("On other scales")
    convert.show(player.conversions)


def _show_explanations(player: Estimate) -> None:
    if player.phases:
        output.heading("By phase")
        phases = [
            (
                p.phase.capitalize(),
                p.rating,
                range_words(p.low, p.high, player.scale),
                p.stands_out and f"clearly {p.stands_out} than the rest",
            )
            for p in player.phases
        ]
        output.table(("", ">", ">", ""), phases, indent=2)
    if trend := player.trend:
        verdict = "no clear change" if trend.direction == "unclear" else trend.direction
        output.heading(f"Over time: {verdict} ({trend.change:+} points, 90% range {trend.low:+} to {trend.high:+})")
        periods = [
            (
                f"{p.start} to {p.end}",
                plural(p.games, "game"),
                rating_words(p.rating, player.scale),
                range_words(p.low, p.high, player.scale),
            )
            for p in trend.periods
        ]
        *earlier, last = periods
        output.table(
            ("", ">", ">", ">", ""), [*((*row, None) for row in earlier), (*last, "at the latest games")], indent=2
        )
    if player.habits:
        output.heading("Habits, against players of this strength")
        for habit in player.habits:
            say(habit.in_words(), indent=2)


def _show_table(found: Estimates) -> None:
    notes = list(dict.fromkeys(player.note for player in found.players if player.note))
    rows = [
        (
            player.name,
            rating_words(player.rating, player.scale) if player.rating else "-",
            range_words(player.low, player.high, player.scale),
            player.scale.label,
            player.rating and player.confidence,
            player.games,
            player.moves,
            player.acpl,
            notes.index(player.note) + 1 if player.note else None,
        )
        for player in found.players
    ]
    headings = ("Player", ">Rating", ">90% range", "Scale", "Confidence", ">Games", ">Moves")
    output.table((*headings, ">ACPL" if found.engine else "", ">Note" if notes else ""), rows)
    say()
    for number, note in enumerate(notes, 1):
        say(f"Note {number}: {note}")
    if any(len(player.parts) > 1 for player in found.players):
        say("Some players have games in several pools, which all count.")
    say("For one player in full, add --player NAME.")
