import gc
import sys
from collections import Counter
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
from elometer.views.tables.files import table_file
from elometer.views.tables.layout import Row
from elometer.views.tables.player_table import PER_GAME, PLAYERS, game_rows, row_of
from elometer.views.text.estimates import show_estimates
from elometer.views.text.screen import list_skipped, say

View = Callable[[Estimate], Any]


class EstimateCall(Writing, EstimateRequest):
    WORDS = ("files", "FILE...")
    output: Out = option("Table", "Write a row for each player to OUT.csv or OUT.parquet.", flags=["-o", "--output"])
    per_game: Out = option("Table of games", "Write a row for each side that was judged to OUT.csv or OUT.parquet.")


@command(EstimateCall, FILES_OR_ACCOUNTS)
def estimate(call: EstimateCall) -> None:
    gc.set_threshold(50_000)  # reading makes many objects and no cycles
    with ExitStack() as delivery:
        answer = _print_json if call.json else _show if call.output is None and call.per_game is None else _write
        answer(call, delivery)
        sys.stdout.flush()


def _run(call: EstimateCall, view: View, take: Take[Any], delivery: ExitStack) -> Estimates:
    """`estimate_each` behind a progress bar, with the rows going to the output files on the way."""
    outputs = call.outputs(*call.files)
    tables = (
        (outputs.optional(call.output, "a table of estimates"), PLAYERS, _player_rows),
        (outputs.optional(call.per_game, "a table of each game's estimates"), PER_GAME, game_rows),
    )
    with ExitStack() as stack:
        writers = [(stack.enter_context(table_file(to, layout)), rows) for to, layout, rows in tables if to]

        def take_both(found: list[tuple[float, tuple[Any, list[Any]]]]) -> None:
            for at, (writer, _) in enumerate(writers):
                for _, (_, packed) in found:
                    writer.write(packed[at])
            take([(rank, shown) for rank, (shown, _) in found])

        signs = stack.enter_context(watching("Judging games"))
        both = partial(_with_rows, view, [(writer.pack, rows) for writer, rows in writers])
        rest = estimate_each(call, both, take_both, delivery=delivery, **signs)
    terminal.warn(rest.warnings)
    return rest


def _player_rows(player: Estimate) -> list[Row]:
    return [row_of(player)]


def _with_rows(view: View, tables: Sequence[tuple[Any, View]], player: Estimate) -> tuple[Any, list[Any]]:
    """This runs where the player is concluded, which leaves the caller little but the writing."""
    return view(player), [pack(rows(player)) for pack, rows in tables]


def _write(call: EstimateCall, delivery: ExitStack) -> None:
    counts = Counter[str]()

    def take(found: list[tuple[float, int]]) -> None:
        counts.update(player=len(found), side=sum(sides for _, sides in found))

    rest = _run(call, _sides_of, take, delivery)
    targets = {"player": call.output, "side": call.per_game}
    say(f"Wrote {', and '.join(f'{plural(counts[noun], noun)} to {name}' for noun, name in targets.items() if name)}.")
    list_skipped(rest.skipped, most=None)


def _sides_of(player: Estimate) -> int:
    return len(player.per_game)


def _print_json(call: EstimateCall, delivery: ExitStack) -> None:
    """Each player is turned into text where they are concluded, and the texts are never joined."""
    ranked: list[tuple[float, str]] = []
    head, tail = to_json(_run(call, to_json, ranked.extend, delivery)).split("[]", 1)
    terminal.write_utf8(f"{head}[")
    for number, texts in enumerate(batched(strongest_first(ranked), 1000)):
        terminal.write_utf8((", " if number else "") + ", ".join(texts))
    terminal.write_utf8(f"]{tail}\n")


def _show(call: EstimateCall, delivery: ExitStack) -> None:
    ranked: list[tuple[float, Estimate]] = []

    def take(found: list[tuple[float, Estimate]]) -> None:
        for rank, player in found:  # a second player means a table, which shows no details
            ranked.append((rank, _without_details(player) if ranked else player))

    rest = _run(call, partial(replace, per_game=()), take, delivery)
    show_estimates(replace(rest, players=tuple(strongest_first(ranked))))


def _without_details(player: Estimate) -> Estimate:
    return replace(player, equivalents={}, conversions=(), phases=(), trend=None, periods=(), habits=())
