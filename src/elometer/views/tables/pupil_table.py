"""A coach's table: one row for each pupil."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from elometer.io.sheets import write_sheet
from elometer.notes import Note
from elometer.play.insights.coaching import Coached
from elometer.play.insights.results import BeforeAndAfter, Finding, PlanItem, Span
from elometer.scales.scale import Scale
from elometer.views.tables.insight_sheets import span_headings, span_values

_SPANS = ("strength", "score", "performance", "accuracy")
_SPLIT = ("strength_before", "strength_after", "strength_change", "performance_change")


@dataclass(frozen=True)
class Row:
    """`rating` is the latest in the pupil's main `pool`, `strength` is on `scale`, and `report` is a file."""

    name: str
    note: str | None = None
    games: int = 0
    scale: Scale | None = None
    rating: int | None = None
    pool: str | None = None
    strength: Span | None = None
    score: Span | None = None
    performance: Span | None = None
    accuracy: Span | None = None
    lately: str | None = None
    findings: tuple[Finding, ...] = ()
    looked_at: int = 0
    findings_note: str | None = None
    before_and_after: BeforeAndAfter | None = None
    report: str | None = None
    plan: tuple[PlanItem, ...] = ()
    plan_note: str | None = None


def row_of(pupil: Coached, report: str | None) -> Row:
    if (found := pupil.insights) is None:
        return Row(pupil.name, pupil.note)
    path = found.rating_path
    return Row(
        name=pupil.name,
        note=found.estimate.note,
        games=found.overall.games,
        scale=found.estimate.scale,
        rating=path.points[-1].rating if path.points else None,
        pool=path.pool,
        **{name: getattr(found.overall, name) for name in _SPANS},
        lately=None if path.verdict == "unknown" else path.verdict,
        findings=found.findings,
        looked_at=found.looked_at,
        findings_note=found.findings_note,
        before_and_after=found.before_and_after,
        report=report,
        plan=found.plan.items,
        plan_note=found.plan.note,
    )


def in_common(rows: Sequence[Row]) -> list[Note]:
    """The causes that stand in the plans of several pupils, the commonest first."""
    counts, planned = Counter(item.title for row in rows for item in row.plan), sum(bool(row.plan) for row in rows)
    return [Note("plan.in-common", title=title, pupils=n, all=planned) for title, n in counts.most_common(3) if n > 1]


def file_name(pupil: str, taken: set[str]) -> str:
    """Safe on any system, and unlike those `taken`, to which it is added."""
    stem = "-".join(re.findall(r"[^\W_]+", pupil.casefold()))[:50] or "pupil"
    names = (f"{stem}{f'-{number}' * (number > 1)}-report.html" for number in range(1, len(taken) + 2))
    taken.add(name := next(name for name in names if name not in taken))
    return name


def pupils_csv(rows: Sequence[Row]) -> bytes:
    def cells(row: Row) -> list[object]:
        split = row.before_and_after
        periods: list[object] = [None] * 4
        changes: list[Span | None] = [None] * len(_SPLIT)
        if split:
            periods = [split.date.isoformat(), split.pool, split.before.games, split.after.games]
            changes = [split.before.strength, split.after.strength, split.strength_change, split.performance_change]
        facts: list[object] = [row.name, row.games, row.rating, row.pool, row.scale and row.scale.value]
        facts += [*span_values(getattr(row, name) for name in _SPANS), row.lately, *periods, *span_values(changes)]
        facts += ["; ".join(finding.title for finding in row.findings), row.findings_note, row.report, row.note]
        facts.append(row.plan[0].title if row.plan else None)
        return ["" if fact is None else fact for fact in facts]

    headings = [
        "name",
        "games",
        "rating",
        "pool",
        "scale",
        *span_headings(_SPANS),
        "lately",
        "split",
        "split_pool",
        "games_before",
    ]
    headings += ["games_after", *span_headings(_SPLIT), "findings", "findings_note", "report", "note", "first_item"]
    return write_sheet([headings, *map(cells, rows)])
