"""What each move lost."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from itertools import groupby
from typing import Any

from elometer.engine.losses import MoveLoss, default_depth
from elometer.engine.searches import COUNTED_MOVES, WITH_DECIDED
from elometer.errors import EngineError
from elometer.games.model import Game, Skipped
from elometer.games.pgn.commentary import CommentedGame, split_commented
from elometer.games.reader import Log, read_as_written
from elometer.notes import Note
from elometer.play.pipeline import Progress, Task, open_pipeline, searches_alone
from elometer.play.requests import AnalysisRequest
from elometer.players.collection import Downloading, open_collection
from elometer.players.selection import nothing_left

ANNOTATION_DEPTH = 12  # the depth that rates a player well would mark sound sacrifices as blunders


@dataclass(frozen=True)
class AnalysedGame:
    game: Game
    moves: tuple[MoveLoss, ...]
    written: CommentedGame | None = field(default=None, repr=False)

    def summary(self) -> dict[str, object]:
        moves = [{**asdict(move), "counted": move.counted} for move in self.moves]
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
    log, games, written = Log(), [], dict[tuple[str, int], Any]()

    def with_commentary() -> Iterator[Game]:
        for game, text in read_as_written(collection.sources, log, split_commented):
            written[game.file, game.index] = text
            yield game

    with (
        open_collection(request, log, downloading) as collection,
        open_pipeline(request, log.warnings.append, progress) as pipeline,
    ):
        players = collection.named()
        pipeline.expect(sum(player.games for player in players) or 2 * collection.roster.games)
        selection, engine = collection.select(players or None, expect_others=True), pipeline.start_engine()
        selection.games = with_commentary() if request.commentary else selection.games
        depth, kind = request.depth or default_depth(engine), WITH_DECIDED if request.search_decided else COUNTED_MOVES
        done = pipeline.run(selection.seats(), lambda s: Task(s.game.side(s.white), depth, kind), searches_alone, depth)
        for game, sides in groupby(done, lambda pair: pair[0].game):
            moves: list[MoveLoss] = []
            for _, found in sides:
                if isinstance(found, EngineError):
                    log.skipped.append(game.skip("engine-failed", found.note))
                    break
                moves = sorted(moves + found, key=lambda move: move.ply)
            else:
                games.append(AnalysedGame(game, tuple(moves), written.get((game.file, game.index))))
    if not games:
        raise nothing_left(log)
    return Analysis(tuple(games), log.in_order(), tuple(log.warnings), engine, depth)
