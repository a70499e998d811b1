"""`elometer report`."""

from argparse import Namespace

from elometer.cli import output, studying
from elometer.cli.writing import Outputs
from elometer.report.insight_sheets import summary
from elometer.report.page import report_html
from elometer.words import plural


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
