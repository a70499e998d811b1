"""A coach's class."""

from collections.abc import Sequence

from elometer.play.insights.findings import LEAST_GAMES
from elometer.views.insight_words import ranged, value
from elometer.views.tables.pupil_table import Row
from elometer.views.text.screen import heading, say, table


def _rating(row: Row) -> str | None:
    same = row.scale is not None and row.scale.label == row.pool
    return None if row.rating is None else f"{row.rating}" if same else f"{row.rating} {row.pool}"


def show_pupils(rows: Sequence[Row]) -> None:
    cells = [
        (
            *(row.name, row.games, _rating(row), ranged(row.strength), row.scale and row.scale.label),
            *(ranged(row.score, ".0%"), value(row.accuracy), row.lately and row.lately.replace("-", " ")),
        )
        for row in rows
    ]
    lately = "Lately" * any(row.lately for row in rows)
    table(("Pupil", ">Games", ">Rating", ">Strength", "Scale", ">Score", ">Accuracy", lately), cells)
    changes = [
        (
            *(row.name, split.date, split.pool, f"{split.before.games} / {split.after.games}"),
            *(value(split.before.strength), value(split.after.strength)),
            *(ranged(split.strength_change, "+.0f"), ranged(split.performance_change, "+.0f")),
        )
        for row in rows
        if (split := row.before_and_after)
    ]
    if changes:
        heading("Before and after")
        table(("Pupil", "Date", "Pool", ">Games", ">Before", ">After", ">Strength", ">Performance"), changes)
    heading("What to work on")
    few = [row for row in rows if row.games and not row.looked_at]
    if few:
        say(f"Too few games for a finding, which takes {LEAST_GAMES}: {'; '.join(row.name for row in few)}", indent=2)
    for row in (row for row in rows if row not in few):
        said = "; ".join(finding.title for finding in row.findings) or row.findings_note
        say(f"{row.name}: {said if row.games else row.note}", None if row.games else "yellow", indent=2)
