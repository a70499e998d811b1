from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from elometer.cli.calls import FILES_OR_ACCOUNTS, Out, command, print_json
from elometer.cli.insight_calls import REPORT, InsightCall
from elometer.cli.progress import watching
from elometer.errors import InputError, UsageError
from elometer.games.reader import Log
from elometer.io import terminal
from elometer.io.outputs import Output, Outputs, make_folder
from elometer.notes import Note
from elometer.options.request import File, Reader, Switch, option
from elometer.play.insights.coaching import coach
from elometer.players.pupils import Pupil, read_pupils
from elometer.sites.accounts import parse_account
from elometer.views.pages.report import report_html
from elometer.views.tables.insight_sheets import breakdowns_csv, summary
from elometer.views.tables.pupil_table import file_name, in_common, pupils_csv, row_of
from elometer.views.text.insights import show_insights
from elometer.views.text.pupils import show_pupils
from elometer.views.text.screen import footnotes, list_skipped


class InsightsCall(InsightCall):
    WORDS = ("files", "[FILE...]")
    all: Switch = option("All", "Show every row of every breakdown.", False)
    csv: Out = option("Table", "Write the breakdowns, or the table of pupils; - to print.")
    pupils: File = option("Pupils", "For a coach: a name on each line, or a table of name, same_as and date.")
    reports: Annotated[str | None, Reader(str, "FOLDER")] = option("Reports", "Write a report for each pupil.")

    def check(self) -> None:
        super().check()
        if self.pupils is None and (self.reports or not self.files):
            raise UsageError(Note("cli.reports-without-pupils" if self.files else "cli.no-games"))
        if self.pupils is not None and (self.player or self.retry):
            raise UsageError(Note("cli.for-one-player"))


@command(InsightsCall, FILES_OR_ACCOUNTS)
def insights(call: InsightsCall) -> None:
    outputs = call.outputs(*call.files, call.pupils)
    if call.pupils is not None:
        return _coach(call, outputs)
    table, found = outputs.optional(call.csv, "a table of breakdowns"), call.run(outputs)
    if table:
        table.write(breakdowns_csv(found))
    if "-" in (call.csv, call.retry):
        terminal.warn([skipped.message for skipped in found.skipped])
    else:
        call.answer(summary(found), lambda _: show_insights(found, call.prepare, call.all))


def _coach(call: InsightsCall, outputs: Outputs) -> None:
    log, rows = Log(), []
    pupils = read_pupils(call.pupils, log.warnings.append)
    reports = _claim_reports(outputs, Path(call.reports), pupils) if call.reports else [None] * len(pupils)
    table = outputs.optional(call.csv, "a table of pupils")
    with watching("Judging games") as signs:
        for pupil, report in zip(coach(call, pupils, log, **signs), reports, strict=True):
            if report and pupil.insights:
                report.write(report_html(pupil.insights, call.prepare))
            rows.append(row_of(pupil, report.name if report else None))
    terminal.warn(log.warnings)
    if not any(row.games for row in rows):
        raise InputError(Note("cli.no-pupil-has-games", name=rows[0].name, cause=rows[0].note))
    if table:
        table.write(pupils_csv(rows))
    if call.json:
        print_json({"pupils": rows, "in_common": in_common(rows), "skipped": log.in_order(), "warnings": log.warnings})
    elif call.csv == "-":
        terminal.warn([skipped.message for skipped in log.in_order()])
    else:
        show_pupils(rows)
        list_skipped(log.in_order())
        written = f"The reports are in {call.reports}." if call.reports else "--reports FOLDER writes their reports."
        footnotes([f"Brackets hold 90% ranges. {written}"])


def _claim_reports(outputs: Outputs, folder: Path, pupils: Sequence[Pupil]) -> list[Output | None]:
    """Named from the list, so that every file is known before any game is read."""
    make_folder(folder)
    taken: set[str] = set()
    return [outputs.claim(str(folder / file_name(_name(pupil), taken)), REPORT) for pupil in pupils]


def _name(pupil: Pupil) -> str:
    with suppress(UsageError):  # the pupil's row will say what is wrong with the account
        if account := parse_account(pupil.names[0]):
            return account.name
    return pupil.names[0]
