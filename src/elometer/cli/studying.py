"""What `insights` and `report` share: turning their flags into a job, and writing the positions to retry."""

from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import fields
from typing import Any

from elometer.cli.watching import watching
from elometer.errors import UsageError
from elometer.io import terminal
from elometer.io.outputs import Outputs
from elometer.play.insights.insight import insights
from elometer.play.insights.results import Insights
from elometer.players.filters import Filters
from elometer.views.tables.insight_sheets import retry_pgn

REPORT = "a report"  # the kind of output, for one player or for a pupil


@contextmanager
def job_flags(args: Namespace) -> Iterator[dict[str, Any]]:
    flags = {name: getattr(args, name) for name in ("split", "method", "scale", "depth", "jobs", "engine", "mistakes")}
    filters = Filters(*(getattr(args, field.name) for field in fields(Filters)))
    with watching("Studying games") as signs:
        yield dict(flags, cache=not args.no_cache, filters=filters, **signs)


def study(args: Namespace, outputs: Outputs) -> Insights:
    retry = outputs.optional(args.retry, "positions to retry")
    if args.retry and args.method == "instant":
        raise UsageError("finding mistakes needs the engine; leave out --method instant")
    with job_flags(args) as flags:
        found = insights(args.files, player=args.player, **flags)
    terminal.warn(found.warnings)
    if retry and found.mistakes:
        retry.write(retry_pgn(found).encode(errors="replace"))
    elif args.retry:
        terminal.warn(
            [f"{args.retry} is not written, as {'no mistake was found' if found.engine else 'no engine ran'}"]
        )
    return found
