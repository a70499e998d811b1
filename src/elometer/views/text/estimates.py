"""One player's estimate in full, or a table of several."""

from elometer.notes import plural
from elometer.play.estimate.estimation import Estimates
from elometer.sites.accounts import SITES
from elometer.strength.results import Estimate
from elometer.views.formats import range_words, rating_words
from elometer.views.text.conversions import show_conversions
from elometer.views.text.screen import heading, list_skipped, say, table

_FINE_PRINT = (
    "This is an informed guess, not a measurement: over twenty games it is typically within a couple of hundred "
    "points, and from one game much further off. Sites have different scales, so compare like with like."
)
_ACPL_FINE_PRINT = "By ACPL, solid players read a little high and wild attackers a little low."


def show_estimates(found: Estimates) -> None:
    if len(found.players) == 1:
        _show_player(found.players[0])
    else:
        _show_table(found)
    list_skipped(found.skipped)
    if any(player.rating is not None for player in found.players):
        method = found.players[0].method
        engine = f"{found.engine} at depth {found.depth}" if found.engine else "no engine"
        say()
        say(f"Method: {method}, with {engine}. {_FINE_PRINT} {_ACPL_FINE_PRINT if found.engine else ''}", "dim")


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
    table(("", ""), facts, indent=2)
    if player.note:
        say(player.note, "yellow", indent=2)
    if len(player.parts) > 1:
        heading("How each part counted")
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
        table(headings, rows, indent=2)
    _show_explanations(player)
    heading("On other scales")
    show_conversions(player.conversions)


def _show_explanations(player: Estimate) -> None:
    if player.phases:
        heading("By phase")
        phases = [
            (
                p.phase.capitalize(),
                p.rating,
                range_words(p.low, p.high, player.scale),
                p.stands_out and f"clearly {p.stands_out} than the rest",
            )
            for p in player.phases
        ]
        table(("", ">", ">", ""), phases, indent=2)
    if trend := player.trend:
        direction = "no clear change" if trend.direction == "unclear" else trend.direction
        heading(f"Over time: {direction} ({trend.change:+} points, 90% range {trend.low:+} to {trend.high:+})")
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
        table(("", ">", ">", ">", ""), [*((*row, None) for row in earlier), (*last, "at the latest games")], indent=2)
    if player.habits:
        heading("Habits, against players of this strength")
        for habit in player.habits:
            say(habit.in_words(), indent=2)


def _show_table(found: Estimates) -> None:
    notes = list(dict.fromkeys(player.note for player in found.players if player.note))
    rows = [
        (
            f"{player.name} ({SITES[player.site]})" if player.site else player.name,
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
    table((*headings, ">ACPL" if found.engine else "", ">Note" if notes else ""), rows)
    say()
    for number, note in enumerate(notes, 1):
        say(f"Note {number}: {note}")
    if any(len(player.parts) > 1 for player in found.players):
        say("Some players have games in several pools, which all count.")
    say("For one player in full, add --player NAME.")
