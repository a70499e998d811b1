"""What `insights` and `report` share: turning their flags into a job, and writing the positions to retry."""

from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import fields
from typing import Any

from elometer.cli import output
from elometer.cli.watching import watching
from elometer.errors import UsageError
from elometer.files import check_outputs
from elometer.insights.filters import Filters
from elometer.insights.results import Insights
from elometer.jobs.insight import insights
from elometer.report.insight_sheets import retry_pgn


@contextmanager
def job_flags(args: Namespace) -> Iterator[dict[str, Any]]:
    flags = {name: getattr(args, name) for name in ("split", "method", "scale", "depth", "jobs", "engine", "mistakes")}
    filters = Filters(*(getattr(args, field.name) for field in fields(Filters)))
    with watching("Studying games") as signs:
        yield dict(flags, cache=not args.no_cache, filters=filters, **signs)


def study(args: Namespace, target: str | None) -> Insights:
    """`target` is the command's other output."""
    check_outputs([target, args.retry], args.files)
    if args.json and "-" in (target, args.retry):
        raise UsageError("--json takes standard output; write the rest to files")
    if args.retry and args.method == "instant":
        raise UsageError("finding mistakes needs the engine; leave out --method instant")
    with job_flags(args) as flags:
        found = insights(args.files, player=args.player, **flags)
    output.warn(found.warnings)
    if args.retry and found.mistakes:
        output.deliver(args.retry, retry_pgn(found).encode(errors="replace"))
    elif args.retry:
        output.warn([f"{args.retry} is not written, as {'no mistake was found' if found.engine else 'no engine ran'}"])
    return found
