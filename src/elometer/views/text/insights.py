"""What one player should work on, and the figures behind it."""

import os
from collections.abc import Sequence

from elometer.notes import plural
from elometer.play.insights.breakdowns import WAYS
from elometer.play.insights.results import Cell, Insights
from elometer.views import charts
from elometer.views import insight_words as words
from elometer.views.formats import range_words, rating_words
from elometer.views.insight_words import ranged
from elometer.views.text.screen import footnotes, has_blocks, heading, list_skipped, say, table

MOST_ROWS, MOST_MOMENTS, GAMES_A_FINDING, MOST_BRANCHES = 5, 5, 3, 10


def show_insights(found: Insights, prepare: bool, in_full: bool) -> None:
    estimate = found.estimate
    if estimate.rating is None:
        say(f"{found.player}: no estimate. {estimate.note}", "bold")
    else:
        scale, bounds = estimate.scale, range_words(estimate.low, estimate.high, estimate.scale)
        answer = f"{rating_words(estimate.rating, scale)} at {scale.label} (90% range {bounds})"
        say(f"{found.player} plays like {answer}", "bold")
    say(f"{words.scope(found)}. {words.lately(found)}")
    _show_plan(found, prepare)
    _show_openings(found, prepare, in_full)
    _show_findings(found, prepare)
    _show_moments(found, None if in_full else MOST_MOMENTS)
    _show_rating_path(found)
    if split := found.before_and_after:
        _show_cells(f"Before and after, at {split.pool}", [split.before, split.after])
        changes = {"Strength": split.strength_change, "Performance": split.performance_change}
        say(" ".join(f"{name} {ranged(change, '+.0f')}." for name, change in changes.items() if change), indent=2)
    heading("How the games go")
    table(("", ">", ""), words.skill_rows(found), indent=2)
    _show_cells("In all", [found.overall])
    for key, cells in found.breakdowns.items():
        if in_full or (len(cells) > 1 and not key.startswith("line")) or key.startswith("opening"):
            _show_cells(WAYS[key].title, cells[::-1] if key == "month" else cells, None if in_full else MOST_ROWS)
    list_skipped(found.skipped)
    guide = (
        "Brackets hold 90% ranges. Performance comes from results, and strength from the moves. --all shows every "
        "row, and `elometer report` makes a page with charts and a board."
    )
    footnotes([*filter(None, [estimate.note if estimate.rating else None]), *found.notes, guide])


def _where(found: Insights, number: int) -> str:
    one = found.games[number - 1]
    several = len({other.game.file for other in found.games}) > 1
    place = f"game {one.game.index}{f' of {os.path.basename(one.game.file)}' * several}"
    return f"{words.game_line(one)} ({one.link or place})"


def _show_plan(found: Insights, prepare: bool) -> None:
    heading(f"How to play against {found.player}" if prepare else "What to work on")
    for favourite in found.repertoire if prepare else ():
        say(words.favourite_line(favourite), indent=2)
    for number, item in enumerate(found.plan.items, 1):
        say(f"{number}. {item.title}", "bold", indent=2)
        say(item.text, indent=5)
        say(item.exploit if prepare else item.train, "green", indent=5)
        for example in item.examples:
            say(example.text, indent=7)
            say(_where(found, example.game), "dim", indent=9)
    more = " --review N takes more games." * (0 < found.skills.reviewed < len(found.games))
    say(found.plan.note + more, "dim" if found.plan.items else None, indent=2)
    if found.plan.done_well:
        heading("What goes well")
    for text in found.plan.done_well:
        say(text, indent=2)


def _show_openings(found: Insights, prepare: bool, in_full: bool) -> None:
    for colour, tree in found.openings.items():
        if rows := words.tree_rows(tree, 200 if in_full else MOST_BRANCHES)[1:] if tree else []:
            heading(f"First moves as {colour.title()}")
            cells = [("  " * (level - 1) + moves, *words.tree_cells(position)) for level, moves, position in rows]
            table(("", ">Games", ">Score", ">Expected", "Position afterwards" * bool(found.engine)), cells, indent=2)
    if found.opening_errors:
        heading("Where they go wrong in the opening" if prepare else "Opening errors that come again")
    for error in found.opening_errors[: None if in_full else MOST_MOMENTS]:
        say(error.text, indent=2)


def _show_findings(found: Insights, prepare: bool) -> None:
    heading("What the results show")
    for number, finding in enumerate(found.findings, 1):
        say(f"{number}. {finding.title}", "bold", indent=2)
        say(finding.evidence, indent=5)
        say(finding.exploit if prepare else finding.train, "green", indent=5)
        for game in finding.games[:GAMES_A_FINDING]:
            say(_where(found, game), "dim", indent=5)
    say(found.findings_note, "dim" if found.findings else None, indent=2)


def _show_moments(found: Insights, most: int | None) -> None:
    if found.mistakes:
        heading("The costliest mistakes")
        for mistake in found.mistakes[:most]:
            say(f"{mistake.move_number}{mistake.played}{words.MARKS[mistake.label or '']}  {mistake.text}", indent=2)
            say(_where(found, mistake.game), "dim", indent=4)
        say(f"--retry OUT.pgn writes {plural(len(found.mistakes), 'position')} to try again.", "dim", indent=2)
    if found.upsets:
        heading("Losses to lower-rated opponents")
        for number in found.upsets[:most]:
            say(f"{found.games[number - 1].lead:.0f} lower: {_where(found, number)}", indent=2)


def _show_rating_path(found: Insights) -> None:
    path = found.rating_path
    if len(path.points) > 1:
        heading(words.path_title(found))
        ratings = [found.games[path.points[0].game - 1].rating or 0, *(point.rating for point in path.points)]
        print(*charts.path_in_text(ratings, has_blocks()), sep="\n")
        say(f"{path.headline}. {path.evidence} {words.volatility(path)}.", indent=2)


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
    table(list(shown), zip(*shown.values(), strict=True), indent=2)
    if most and len(cells) > most:
        say(f"and {len(cells) - most} more", "dim", indent=2)
