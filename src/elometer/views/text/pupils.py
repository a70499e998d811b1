"""A coach's class."""

from collections.abc import Sequence

from elometer.views.insight_words import ranged, value
from elometer.views.tables.pupil_table import Row, in_common
from elometer.views.text.screen import heading, say, table


def _rating(row: Row) -> str | None:
    same = row.scale is not None and row.scale.label == row.pool
    return None if row.rating is None else f"{row.rating}" if same else f"{row.rating} {row.pool}"


def show_pupils(rows: Sequence[Row]) -> None:
    cells = [
        (
            *(row.name, row.games, _rating(row), ranged(row.strength), row.scale and row.scale.label),
            *(
                ranged(row.score, ".0%"),
                value(row.accuracy),
                row.lately and row.lately.replace("kind-pairings", "weaker opponents").replace("-", " "),
            ),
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
        table(("Pupil", "Date", "Played at", ">Games", ">Before", ">After", ">Strength", ">Performance"), changes)
    heading("What to work on")
    for row in rows:
        said = (
            "; ".join([item.title for item in row.plan[:1]] + [finding.title for finding in row.findings])
            or row.plan_note
        )
        say(f"{row.name}: {said if row.games else row.note}", None if row.games else "yellow", indent=2)
    if common := in_common(rows):
        heading("What the class has in common")
    for text in common:
        say(text, indent=2)
