"""Writes games, and their time controls, as text."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from elometer.games.model import TimeControl
from elometer.games.time_control import DAY

if TYPE_CHECKING:
    import chess.pgn


def time_control_text(control: TimeControl | None) -> str | None:
    """Minutes and seconds, as players say it."""
    if control is None:
        return None
    return f"{control.base / DAY:.3g} d/move" if control.daily else f"{control.base / 60:.4g}+{control.increment}"


def pgn_text(record: "chess.pgn.Game", tags: Mapping[str, str]) -> str:
    """The record's moves under these tags, whose values stay text whatever they hold."""
    import chess.pgn  # which brings asyncio

    header = "".join(f'[{name} "{_escaped(value)}"]\n' for name, value in tags.items())
    return f"{header}\n{record.accept(chess.pgn.StringExporter(headers=False))}\n\n"


def _escaped(value: str) -> str:
    return "".join(c if c.isprintable() else " " for c in value).replace("\\", "\\\\").replace('"', '\\"')
