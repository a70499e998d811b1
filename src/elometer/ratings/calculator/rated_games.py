"""One player's rated games, from their files."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction

from elometer.errors import InputError
from elometer.games.model import Skipped
from elometer.games.reader import Log
from elometer.notes import Note
from elometer.players.collection import open_collection
from elometer.players.player_games import PlayerGame, rating_lists
from elometer.players.request import GamesRequest, pools_in
from elometer.ratings.systems.changes import Change, Result, Step


@dataclass(frozen=True)
class RatedGames:
    """One player's rated games on one list, in order of time, and everything that was counted apart."""

    player: str
    pool: str
    games: Sequence[PlayerGame]
    skipped: tuple[Skipped, ...]
    notes: Sequence[Note]
    warnings: Sequence[Note]

    @property
    def is_online(self) -> bool:
        return self.pool.startswith(("lichess", "chesscom"))

    @property
    def apart(self) -> dict[str, int]:
        return {"unfinished": 0, "unrated": 0, "forfeit": 0, **Counter(skipped.reason for skipped in self.skipped)}

    def beside(self, change: Change) -> Iterator[tuple[Step, PlayerGame]]:
        """Each step of the change with its game. A system may have left the first games unrated."""
        waiting: dict[object, list[PlayerGame]] = {}
        for game in self.games:
            waiting.setdefault((game.opponent_rating, game.score), []).append(game)
        games = [waiting[step.opponent, step.score].pop() for step in reversed(change.games)]
        return zip(change.games, reversed(games), strict=True)


def result_of(game: PlayerGame) -> Result:
    return Result(game.opponent_rating or 0, Fraction(game.score or 0), white=game.white, who=game.opponent)


def read_rated_games(request: GamesRequest) -> RatedGames:
    """Those of the list that `pool` names, or else of the fullest."""
    log, notes = Log(), []
    with open_collection(request, log) as collection:
        player = collection.one_player()
        played = collection.select([player], replay=request.opening is not None).in_order()
    for one in (one for one in played if one.unrated):
        reason = one.unrated if one.unrated in ("forfeit", "unfinished") else "unrated"
        log.skipped.append(one.game.skip(reason, Note(f"calc.unrated-{one.unrated}")))
    lists = sorted(rating_lists(played), key=lambda games: games[0].rating_list[0] not in pools_in(request.pool))
    if not lists:
        counts = Counter(skipped.reason for skipped in log.skipped).items()
        apart = [Note("calc.count", count=count, reason=reason) for reason, count in counts]
        raise InputError(Note("calc.none-rated", "files", name=player.names[0], apart=apart))
    names = [_list_name(games[0], len(player.names) > 1) for games in lists]
    if lists[1:]:
        sizes = [Note("calc.list", name=name, games=len(games)) for name, games in zip(names, lists, strict=True)]
        notes.append(Note("calc.several-lists", lists=sizes, used=names[0]))
    for name, games in zip(names[1:], lists[1:], strict=True):
        log.skipped += [one.game.skip("other-pool", Note("calc.other-list", name=name)) for one in games]
    if undated := sum(one.game.date is None for one in lists[0]):
        notes.append(Note("calc.undated", games=undated))
    return RatedGames(player.names[0], lists[0][0].rating_list[0], lists[0], log.in_order(), notes, log.warnings)


def _list_name(game: PlayerGame, with_account: bool) -> str:
    pool, account = game.rating_list
    return Note("calc.list-of-account", pool=pool, account=game.name) if account and with_account else pool
