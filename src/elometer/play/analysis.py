"""The job behind `elometer analyze`."""

from dataclasses import dataclass, field

from elometer.engine.losses import KIND, MoveLoss, analyse_side, default_depth
from elometer.errors import EngineError
from elometer.games.model import Game, Skipped
from elometer.games.pgn.commentary import CommentedGame, split_commented
from elometer.games.pgn.grammar import RawGame, split_games
from elometer.games.reader import Log, read_as_written
from elometer.io.sources import open_sources
from elometer.parallel.executor import Workers
from elometer.play.options import Paths, Progress, check_limits, listed, nothing_left, required_engine
from elometer.players.roster import Roster, sides_of
from elometer.sites import fetching


@dataclass(frozen=True)
class AnalysedGame:
    game: Game
    moves: tuple[MoveLoss, ...]
    written: CommentedGame | None = field(default=None, repr=False)


@dataclass(frozen=True)
class Analysis:
    games: tuple[AnalysedGame, ...]
    skipped: tuple[Skipped, ...]
    warnings: tuple[str, ...]
    engine: str
    depth: int


def analyze(
    paths: Paths,
    *,
    player: str | None = None,
    depth: int | None = None,
    jobs: int | None = None,
    engine: str | None = None,
    search_decided: bool = False,
    commentary: bool = False,
    cache: bool = True,
    progress: Progress | None = None,
    downloading: fetching.Progress | None = None,
) -> Analysis:
    """Each move's two searches, for both sides unless `player` or an account is given.

    With `search_decided`, moves in decided positions are scored too, though they stay excluded.
    With `commentary`, each game's comments and variations are kept in `written`.
    """
    check_limits(depth, jobs)
    log = Log()
    kind = f"{KIND}-decided" if search_decided else KIND
    resolved = fetching.resolve(listed(paths), log.warnings.append, downloading)
    names = resolved.names if player is None else (player,)
    with open_sources(resolved.paths) as sources, Workers(jobs, cache, log.warnings.append) as workers:
        roster = Roster.take(sources)
        players = {key for name in names for key in roster.find(name)} if names else None
        total = 2 * roster.games if players is None else sum(roster.played[key] or roster.games for key in players)
        name = workers.use_engine(required_engine(engine))
        limit = depth or default_depth(name)

        def work(task: tuple[int, Game, bool, RawGame]) -> list[MoveLoss]:
            side = task[1].side(task[2])
            return workers.search(kind, side, limit, lambda engine: analyse_side(engine, side, limit, search_decided))

        split = split_commented if commentary else split_games
        tasks = (
            (number, game, white, raw)
            for number, (game, raw) in enumerate(read_as_written(sources, log, split))
            for white in ((True, False) if players is None else [white for _, white in sides_of(game, players)])
        )
        found: dict[int, AnalysedGame] = {}
        failed: dict[int, Skipped] = {}
        for done, ((number, game, _, raw), losses) in enumerate(workers.map(work, tasks), 1):
            if isinstance(losses, EngineError):
                failed[number] = game.skip("engine-failed", str(losses))
            else:
                earlier = found[number].moves if number in found else ()
                moves = tuple(sorted([*earlier, *losses], key=lambda move: move.ply))
                found[number] = AnalysedGame(game, moves, raw if isinstance(raw, CommentedGame) else None)
            if progress:
                progress(done, total)
    log.skipped += failed.values()
    games = tuple(game for number, game in found.items() if number not in failed)
    if not games:
        raise nothing_left(log)
    return Analysis(games, log.in_order(), tuple(log.warnings), name, limit)
