"""`elometer report`."""

from argparse import Namespace

from elometer.cli import output, studying
from elometer.io.outputs import Outputs
from elometer.notes import plural
from elometer.views.pages.report import report_html
from elometer.views.tables.insight_sheets import summary


def run(args: Namespace) -> None:
    outputs = Outputs(args.files, args.force, args.json)
    page = outputs.claim(args.output, studying.REPORT)
    found = studying.study(args, outputs)
    page.write(report_html(found, args.prepare))
    if args.json:
        output.print_json({"report": args.output, **summary(found)})
    elif "-" not in (args.output, args.retry):
        counts = f"{plural(len(found.games), 'game')} of {found.player}, {plural(len(found.findings), 'finding')}"
        output.say(f"Wrote {args.output}: {counts}. Open it in a browser.")
        output.list_skipped(found.skipped)
