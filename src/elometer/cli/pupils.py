"""`elometer insights --pupils`."""

from argparse import Namespace
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from elometer.cli import output, studying
from elometer.errors import InputError, UsageError
from elometer.games.reader import Log
from elometer.io import terminal
from elometer.io.outputs import Output, Outputs, make_folder
from elometer.play.insights.coaching import coach
from elometer.play.insights.findings import LEAST_GAMES
from elometer.players.pupils import Pupil, read_pupils
from elometer.sites.accounts import parse_account
from elometer.views.insight_words import ranged, value
from elometer.views.pages.report import report_html
from elometer.views.tables.pupil_table import Row, file_name, pupils_csv, row_of


def run(args: Namespace) -> None:
    if args.player or args.retry:
        raise UsageError("--player and --retry are for one player; each pupil's report offers their positions to retry")
    log, rows = Log(), []
    outputs = Outputs([*args.files, args.pupils], args.force, args.json)
    pupils = read_pupils(args.pupils, log.warnings.append)
    reports = _claim_reports(outputs, Path(args.reports), pupils) if args.reports else [None] * len(pupils)
    table = outputs.optional(args.csv, "a table of pupils")
    with studying.job_flags(args) as flags:
        for pupil, report in zip(coach(args.files, pupils, log, **flags), reports, strict=True):
            if report and pupil.insights:
                report.write(report_html(pupil.insights, args.prepare))
            rows.append(row_of(pupil, report.name if report else None))
    terminal.warn(log.warnings)
    if not any(row.games for row in rows):
        raise InputError(f"no pupil has a game to study. {rows[0].name}: {rows[0].note}")
    if table:
        table.write(pupils_csv(rows))
    if args.json:
        output.print_json({"pupils": rows, "skipped": log.in_order(), "warnings": log.warnings})
    elif args.csv == "-":
        terminal.warn([skipped.message for skipped in log.in_order()])
    else:
        _show(rows)
        output.list_skipped(log.in_order())
        written = f"The reports are in {args.reports}." if args.reports else "--reports FOLDER writes their reports."
        output.notes([f"Brackets hold 90% ranges. {written}"])


def _claim_reports(outputs: Outputs, folder: Path, pupils: Sequence[Pupil]) -> list[Output | None]:
    """Named from the list, so that every file is known before any game is read."""
    make_folder(folder)
    taken: set[str] = set()
    return [outputs.claim(str(folder / file_name(_name(pupil), taken)), studying.REPORT) for pupil in pupils]


def _name(pupil: Pupil) -> str:
    with suppress(UsageError):  # the pupil's row will say what is wrong with the account
        if account := parse_account(pupil.names[0]):
            return account.name
    return pupil.names[0]


def _rating(row: Row) -> str | None:
    same = row.scale is not None and row.scale.label == row.pool
    return None if row.rating is None else f"{row.rating}" if same else f"{row.rating} {row.pool}"


def _show(rows: Sequence[Row]) -> None:
    cells = [
        (
            *(row.name, row.games, _rating(row), ranged(row.strength), row.scale and row.scale.label),
            *(ranged(row.score, ".0%"), value(row.accuracy), row.lately and row.lately.replace("-", " ")),
        )
        for row in rows
    ]
    output.table(
        (
            "Pupil",
            ">Games",
            ">Rating",
            ">Strength",
            "Scale",
            ">Score",
            ">Accuracy",
            "Lately" * any(row.lately for row in rows),
        ),
        cells,
    )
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
        output.heading("Before and after")
        output.table(("Pupil", "Date", "Pool", ">Games", ">Before", ">After", ">Strength", ">Performance"), changes)
    output.heading("What to work on")
    few = [row for row in rows if row.games and not row.looked_at]
    if few:
        output.say(
            f"Too few games for a finding, which takes {LEAST_GAMES}: {'; '.join(row.name for row in few)}", indent=2
        )
    for row in (row for row in rows if row not in few):
        said = "; ".join(finding.title for finding in row.findings) or row.findings_note
        output.say(f"{row.name}: {said if row.games else row.note}", None if row.games else "yellow", indent=2)
