import gc
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from typing import Any

from elometer.cli.calls import FILES_OR_ACCOUNTS, Out, Writing, command
from elometer.cli.progress import watching
from elometer.io import terminal
from elometer.notes import plural
from elometer.options.request import option
from elometer.parallel.executor import batched
from elometer.play.estimate.estimation import Estimates, Take, estimate_each, strongest_first
from elometer.play.requests import EstimateRequest
from elometer.strength.results import Estimate
from elometer.views.json_text import to_json
from elometer.views.tables.player_table import row_of, table_file
from elometer.views.text.estimates import show_estimates
from elometer.views.text.screen import list_skipped, say

View = Callable[[Estimate], Any] | None


class EstimateCall(Writing, EstimateRequest):
    WORDS = ("files", "FILE...")
    output: Out = option("Table", "Write a row for each player to OUT.csv or OUT.parquet.", flags=["-o", "--output"])


@command(EstimateCall, FILES_OR_ACCOUNTS)
def estimate(call: EstimateCall) -> None:
    gc.set_threshold(50_000)  # reading makes many objects and no cycles
    if call.json:
        _print_json(call)
    elif call.output is None:
        _show(call)
    else:
        counts: list[int] = []
        rest = _run(call, None, lambda found: counts.append(len(found)))
        say(f"Wrote {plural(sum(counts), 'player')} to {call.output}.")
        list_skipped(rest.skipped, most=None)


def _run(call: EstimateCall, view: View, take: Take[Any]) -> Estimates:
    """`estimate_each` behind a progress bar, with the rows going to the output file on the way."""
    with ExitStack() as stack:
        write = None
        if target := call.outputs(*call.files).optional(call.output, "a table of estimates"):
            write = stack.enter_context(table_file(target.name, stack.enter_context(target.open())))

        def take_both(found: list[tuple[float, list[Any]]]) -> None:
            if write:
                write([row for _, (row, _) in found])
            take([(rank, shown) for rank, (_, shown) in found])

        signs = stack.enter_context(watching("Judging games"))
        rest = estimate_each(call, partial(_views, (write and row_of, view)), take_both, **signs)
    terminal.warn(rest.warnings)
    return rest


def _views(views: Sequence[View], player: Estimate) -> list[Any]:
    return [view and view(player) for view in views]


def _print_json(call: EstimateCall) -> None:
    """Each player is turned into text where they are concluded, and the texts are never joined."""
    ranked: list[tuple[float, str]] = []
    head, tail = to_json(_run(call, to_json, ranked.extend)).split("[]", 1)
    terminal.write_utf8(f"{head}[")
    for number, texts in enumerate(batched(strongest_first(ranked), 1000)):
        terminal.write_utf8((", " if number else "") + ", ".join(texts))
    terminal.write_utf8(f"]{tail}\n")


def _show(call: EstimateCall) -> None:
    ranked: list[tuple[float, Estimate]] = []

    def take(found: list[tuple[float, Estimate]]) -> None:
        for rank, player in found:  # a second player means a table, which shows no details
            ranked.append((rank, _without_details(player) if ranked else player))

    rest = _run(call, partial(replace, per_game=()), take)
    show_estimates(replace(rest, players=tuple(strongest_first(ranked))))


def _without_details(player: Estimate) -> Estimate:
    return replace(player, equivalents={}, conversions=(), phases=(), trend=None, periods=(), habits=())
