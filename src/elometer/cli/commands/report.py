from typing import Annotated

from elometer.cli.calls import FILES_OR_ACCOUNTS, command, print_json
from elometer.cli.insight_calls import REPORT, InsightCall
from elometer.notes import plural
from elometer.options.request import REQUIRED, Reader, option
from elometer.views.pages.report import report_html
from elometer.views.tables.insight_sheets import summary
from elometer.views.text.screen import list_skipped, say


class ReportCall(InsightCall):
    WORDS = ("files", "FILE...")
    output: Annotated[str, Reader(str, "OUT.html")] = option(
        "The page to write", None, REQUIRED, flags=["-o", "--output"]
    )


@command(ReportCall, FILES_OR_ACCOUNTS)
def report(call: ReportCall) -> None:
    outputs = call.outputs(*call.files)
    page, found = outputs.claim(call.output, REPORT), call.run(outputs)
    page.write(report_html(found, call.prepare))
    if call.json:
        print_json({"report": call.output, **summary(found)})
    elif "-" not in (call.output, call.retry):
        counts = f"{plural(len(found.games), 'game')} of {found.player}"
        say(f"Wrote {call.output}: {counts}. Open it in a browser.")
        list_skipped(found.skipped)
