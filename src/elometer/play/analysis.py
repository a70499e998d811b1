"""What each move lost."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, groupby
from typing import cast

from elometer.engine.losses import MoveLoss, default_depth
from elometer.engine.searches import COUNTED_MOVES, WITH_DECIDED, SearchKind
from elometer.errors import EngineError
from elometer.games.model import Game, Skipped
from elometer.games.pgn.commentary import CommentedGame, split_commented
from elometer.games.reader import Log, read_as_written
from elometer.notes import Note
from elometer.play.pipeline import Pipeline, Progress, Task, open_pipeline, searches_alone
from elometer.play.requests import AnalysisRequest
from elometer.players.collection import Collection, Downloading, open_collection
from elometer.players.selection import Seat, Selection, nothing_left

_SHOWN = ("ply", "played", "best", "best_cp", "played_cp", "loss", "excluded", "best_mate", "played_mate", "counted")
Written = dict[tuple[str, int], CommentedGame]


@dataclass(frozen=True)
class AnalysedGame:
    game: Game
    moves: tuple[MoveLoss, ...]
    written: CommentedGame | None = field(default=None, repr=False)

    def summary(self) -> dict[str, object]:
        moves = [{name: getattr(move, name) for name in _SHOWN} for move in self.moves]
        return {**{name: getattr(self.game, name) for name in ("index", "file", "white", "black")}, "moves": moves}


@dataclass(frozen=True)
class Analysis:
    games: tuple[AnalysedGame, ...]
    skipped: tuple[Skipped, ...]
    warnings: tuple[Note, ...]
    engine: str
    depth: int


def analyze(
    request: AnalysisRequest, progress: Progress | None = None, downloading: Downloading | None = None
) -> Analysis:
    log = Log()
    with (
        open_collection(request, log, downloading) as collection,
        open_pipeline(request, log.warnings.append, progress) as pipeline,
    ):
        players = collection.named()
        pipeline.expect(sum(player.games for player in players) or 2 * collection.roster.games)
        selection, engine = collection.select(players or None, expect_others=True), pipeline.start_engine()
        written = keep_commentary(selection, collection) if request.commentary else {}
        depth, kind = request.depth or default_depth(engine), WITH_DECIDED if request.search_decided else COUNTED_MOVES
        games = [
            AnalysedGame(
                game,
                tuple(sorted(chain(*sides.values()), key=lambda move: move.ply)),
                written.get((game.file, game.index)),
            )
            for game, sides in search_games(selection.seats(), pipeline, kind, depth, log)
        ]
    if not games:
        raise nothing_left(log.skipped)
    return Analysis(tuple(games), log.in_order(), tuple(log.warnings), engine, depth)


def keep_commentary(selection: Selection, collection: Collection) -> Written:
    """What is returned fills as the selection is gone through."""
    written: Written = {}

    def games() -> Iterator[Game]:
        for game, text in read_as_written(collection.sources, collection.log, split_commented):
            written[game.file, game.index] = cast(CommentedGame, text)
            yield game

    selection.games = games()
    return written


def search_games(
    seats: Iterable[Seat], pipeline: Pipeline, kind: SearchKind, depth: int, log: Log
) -> Iterator[tuple[Game, dict[bool, list[MoveLoss]]]]:
    """Each game with the searches of its chosen sides, White's under True."""
    done = pipeline.run(seats, lambda seat: Task(seat.game.side(seat.white), depth, kind), searches_alone, depth)
    for game, pairs in groupby(done, lambda pair: pair[0].game):
        sides = {}
        for seat, found in pairs:
            if isinstance(found, EngineError):
                log.skipped.append(game.skip("engine-failed", found.note))
                break
            sides[seat.white] = found
        else:
            yield game, sides
