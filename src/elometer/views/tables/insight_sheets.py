"""Insights as JSON, as CSV, and as a PGN of positions to retry."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import chess
import chess.pgn

from elometer.games.pgn.writing import pgn_text
from elometer.io.sheets import write_sheet
from elometer.play.insights.judged_games import JudgedGame
from elometer.play.insights.results import Cell, Insights, Mistake, Span, TrainingPlan
from elometer.views.annotated_pgn import GLYPHS
from elometer.views.insight_words import pawns
from elometer.views.tables.layout import Column, Layout, real, text, under, whole

_SPANS = ("score", "performance", "versus_rating", "strength", "accuracy")


def summary(found: Insights) -> dict[str, Any]:
    """Everything but the moves."""
    fields = {name: value for name, value in vars(found).items() if name != "rating_path"}
    mistakes = [{**vars(m), "before": m.before._asdict(), "after": m.after._asdict()} for m in found.mistakes]
    return {
        **fields,
        "history": found.rating_path,
        **_plan(found.plan),
        "mistakes": mistakes,
        "games": list(map(_game, found.games)),
    }


def _plan(plan: TrainingPlan) -> dict[str, object]:
    return {
        "plan": plan.items,
        "other_causes": plan.other_causes,
        "done_well": plan.done_well,
        "plan_games": plan.games,
        "plan_note": plan.note,
    }


def _game(judged: JudgedGame) -> dict[str, object]:
    accuracy = judged.accuracy
    return {
        "number": judged.number,
        **{name: getattr(judged.game, name) for name in ("file", "index", "date", "pool")},
        **{
            name: getattr(judged, name)
            for name in ("colour", "opponent", "score", "rating", "opponent_rating", "change")
        },
        **{name: getattr(judged, name) for name in ("time_control", "decided_in", "time_trouble", "on_time", "link")},
        "opening": judged.opening.family,
        "line": judged.opening.line,
        "reviewed": judged.review is not None,
        "tactical": judged.board.tactical,
        "imbalanced": judged.board.imbalanced,
        "accuracy": accuracy and round(accuracy, 1),
    }


def span_headings(names: Iterable[str]) -> list[str]:
    return [name + end for name in names for end in ("", "_low", "_high")]


def span_values(spans: Iterable[Span | None]) -> list[object]:
    return [value for span in spans for value in ((span.value, span.low, span.high) if span else ("", "", ""))]


def spans(*names: str) -> list[Column]:
    parts = {"": "value", "_low": "low", "_high": "high"}
    return [column for name in names for column in under(name, real(**{name + end: parts[end] for end in parts}))]


class _Breakdown(NamedTuple):
    player: str
    breakdown: str
    cell: Cell


BREAKDOWNS = Layout(
    text("player", "breakdown", cell="cell.name"),
    under("cell", whole("games", "wins", "draws", "losses", "rated"), real("expected"), spans(*_SPANS)),
)


def cells_of(found: Insights) -> Iterator[_Breakdown]:
    split = found.before_and_after
    ways = {"all": [found.overall], **found.breakdowns, "split": [split.before, split.after] if split else []}
    return (_Breakdown(found.player, way, cell) for way, cells in ways.items() for cell in cells)


def breakdowns_csv(found: Insights) -> bytes:
    return write_sheet([BREAKDOWNS.kinds, *map(BREAKDOWNS.row, cells_of(found))])


def retry_pgn(found: Insights) -> str:
    """A chapter for each mistake. The better move is the main line, as a trainer expects, and nothing gives it away."""
    return "".join(_chapters(found))


def _chapters(found: Insights) -> Iterator[str]:
    for number, mistake in enumerate(found.mistakes, 1):
        judged = found.games[mistake.game - 1]
        record, game = _solution(mistake, judged.game.chess960), judged.game
        tags = {
            "Event": f"Position {number} to retry",
            "Site": judged.link or game.tags.get("site") or "?",
            "Date": f"{game.date:%Y.%m.%d}" if game.date else "????.??.??",
            "Round": "?",
            "White": game.white or "?",
            "Black": game.black or "?",
            "Result": "*",
            **{name: value for name, value in record.headers.items() if name in ("Variant", "SetUp", "FEN")},
            "Annotator": f"elometer with {found.engine} at depth {found.depths['check']}",
        }
        yield pgn_text(record, tags)


def _solution(mistake: Mistake, chess960: bool) -> chess.pgn.Game:
    board, record = chess.Board(mistake.fen, chess960=chess960), chess.pgn.Game()
    record.setup(board)
    record.comments.append(f"{chess.COLOR_NAMES[board.turn].title()} to move. Find a better move than the game's.")
    record.add_variation(board.parse_san(mistake.best)).comments.append(f"Best: {pawns(mistake.before)} for the mover.")
    played = record.add_variation(board.parse_san(mistake.played), nags=[GLYPHS[mistake.label or ""]])
    played.comments.append(f"Played in the game: {pawns(mistake.after)}.")
    return record
