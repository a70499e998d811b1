"""`elometer insights`."""

import os
import sys
from argparse import Namespace
from collections.abc import Sequence

from elometer.cli import output, studying
from elometer.cli.output import heading, say
from elometer.errors import UsageError
from elometer.io import terminal
from elometer.io.outputs import Outputs
from elometer.notes import plural
from elometer.play.insights.breakdowns import WAYS
from elometer.play.insights.results import Cell, Insights
from elometer.views import charts
from elometer.views import insight_words as words
from elometer.views.formats import range_words, rating_words
from elometer.views.insight_words import ranged
from elometer.views.tables.insight_sheets import breakdowns_csv, summary

MOST_ROWS, MOST_MOMENTS, GAMES_A_FINDING = 5, 5, 3


def run(args: Namespace) -> None:
    if args.pupils is not None:
        from elometer.cli import pupils

        return pupils.run(args)
    if not args.files:
        raise UsageError("give a file of games, or an account such as lichess:NAME")
    if args.reports:
        raise UsageError("--reports goes with --pupils; for one player, use `elometer report`")
    outputs = Outputs(args.files, args.force, args.json)
    table = outputs.optional(args.csv, "a table of breakdowns")
    found = studying.study(args, outputs)
    if table:
        table.write(breakdowns_csv(found))
    if args.json:
        output.print_json(summary(found))
    elif "-" in (args.csv, args.retry):
        terminal.warn([skipped.message for skipped in found.skipped])
    else:
        _show(found, args.prepare, args.all)


def _show(found: Insights, prepare: bool, in_full: bool) -> None:
    estimate = found.estimate
    if estimate.rating is None:
        say(f"{found.player}: no estimate. {estimate.note}", "bold")
    else:
        scale, bounds = estimate.scale, range_words(estimate.low, estimate.high, estimate.scale)
        answer = f"{rating_words(estimate.rating, scale)} at {scale.label} (90% range {bounds})"
        say(f"{found.player} plays like {answer}", "bold")
    say(f"{words.scope(found)}. {words.lately(found)}")
    _show_findings(found, prepare)
    _show_moments(found, None if in_full else MOST_MOMENTS)
    _show_history(found)
    if split := found.before_and_after:
        _show_cells(f"Before and after, at {split.pool}", [split.before, split.after])
        changes = {"Strength": split.strength_change, "Performance": split.performance_change}
        say(" ".join(f"{name} {ranged(change, '+.0f')}." for name, change in changes.items() if change), indent=2)
    heading("How the games go")
    output.table(("", ">", ""), words.skill_rows(found), indent=2)
    _show_cells("In all", [found.overall])
    for key, cells in found.breakdowns.items():
        if in_full or (len(cells) > 1 and not key.startswith("line")) or key.startswith("opening"):
            _show_cells(WAYS[key].title, cells[::-1] if key == "month" else cells, None if in_full else MOST_ROWS)
    output.list_skipped(found.skipped)
    guide = (
        "Brackets hold 90% ranges. Performance comes from results, and strength from the moves. --all shows every "
        "row, and `elometer report` makes a page with charts and a board."
    )
    output.notes([*filter(None, [estimate.note if estimate.rating else None]), *found.notes, guide])


def _where(found: Insights, number: int) -> str:
    own = found.games[number - 1]
    several = len({game.game.file for game in found.games}) > 1
    place = f"game {own.game.index}{f' of {os.path.basename(own.game.file)}' * several}"
    return f"{words.game_line(own)} ({own.link or place})"


def _show_findings(found: Insights, prepare: bool) -> None:
    heading(f"How to play against {found.player}" if prepare else "What to work on")
    for favourite in found.repertoire if prepare else ():
        say(words.favourite_line(favourite), indent=2)
    for number, finding in enumerate(found.findings, 1):
        say(f"{number}. {finding.title}", "bold", indent=2)
        say(finding.evidence, indent=5)
        say(finding.exploit if prepare else finding.train, "green", indent=5)
        for game in finding.games[:GAMES_A_FINDING]:
            say(_where(found, game), "dim", indent=5)
    say(found.findings_note, "dim" if found.findings else None, indent=2)


def _show_moments(found: Insights, most: int | None) -> None:
    if found.mistakes:
        heading(f"The costliest mistakes, checked at depth {found.depths['check']}")
        rows = [
            (
                f"{own.move_number}{own.played}{words.MARKS[own.label]}",
                own.best,
                f"{words.pawns(own.before)} to {words.pawns(own.after)}",
                _where(found, own.game),
            )
            for own in found.mistakes[:most]
        ]
        output.table(("Played", "Best", "Score", "Game"), rows, indent=2)
        say(f"--retry OUT.pgn writes {plural(len(found.mistakes), 'position')} to try again.", "dim", indent=2)
    if found.upsets:
        heading("Losses to lower-rated opponents")
        for number in found.upsets[:most]:
            say(f"{found.games[number - 1].lead:.0f} lower: {_where(found, number)}", indent=2)


def _show_history(found: Insights) -> None:
    history = found.history
    if len(history.points) > 1:
        heading(words.ladder(found))
        path = [found.games[history.points[0].game - 1].rating or 0, *(point.rating for point in history.points)]
        print(*charts.path_in_text(path, blocks="utf" in sys.stdout.encoding.lower()), sep="\n")
        say(f"{history.headline}. {history.evidence} {words.volatility(history)}.", indent=2)


def _show_cells(title: str, cells: Sequence[Cell], most: int | None = None) -> None:
    if not cells:
        return
    heading(title)
    columns = {
        "": [cell.name for cell in cells[:most]],
        ">Games": [str(cell.games) for cell in cells[:most]],
        ">Score": [ranged(cell.score, ".0%") for cell in cells[:most]],
        ">Exp.": ["" if cell.expected is None else f"{cell.expected:.0%}" for cell in cells[:most]],
        ">Performance": ["{} ({})".format(*words.performance(cell)).removesuffix(" ()") for cell in cells[:most]],
        ">Strength": [ranged(cell.strength) for cell in cells[:most]],
        ">Accuracy": [ranged(cell.accuracy) for cell in cells[:most]],
    }
    shown = {name: column for name, column in columns.items() if any(column)}
    output.table(list(shown), zip(*shown.values(), strict=True), indent=2)
    if most and len(cells) > most:
        say(f"and {len(cells) - most} more", "dim", indent=2)
