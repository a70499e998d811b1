"""An event from its games in PGN."""

from collections import Counter
from collections.abc import Mapping, Sequence
from fractions import Fraction

from elometer.errors import InputError
from elometer.games import tags
from elometer.games.chronology import round_of
from elometer.games.model import Game
from elometer.games.outcomes import event_of, is_forfeit, score_of, speed_of
from elometer.games.reader import Log, read
from elometer.io.sources import Source
from elometer.notes import Note
from elometer.ratings.events.game_list import ListedGame, build_event, results_of
from elometer.ratings.events.model import Event
from elometer.scales.scale import RATINGS

_FACT_TAGS = {"title": ("title",), "fide_id": ("fideid",), "federation": ("fed", "federation", "country")}


def read_pgn_event(sources: Sequence[Source], wanted: str | None, aliases: Mapping[str, str], log: Log) -> Event:
    """`wanted` is part of the event's name, for a file that holds several."""
    everything = list(read(sources, log, replay=False))
    listing = [name or "?" for name, _ in Counter(event_of(game) for game in everything).most_common(5)]
    games = []
    for game in everything:
        if wanted and wanted.casefold() not in event_of(game).casefold():
            log.skipped.append(game.skip("other-event", Note("events.other-event", event=event_of(game))))
        elif not (game.white and game.black):
            log.skipped.append(game.skip("unnamed", Note("events.unnamed")))
        else:
            games.append(game)
    if not games and wanted:
        raise InputError(Note("events.no-such-event", "event", file=sources[0].name, event=wanted, events=listing))
    if not games:
        raise InputError(Note("events.no-names", file=sources[0].name))
    names = Counter(event_of(game) for game in games)
    kinds = Counter(speed_of(game) + " Chess960" * game.chess960 for game in games)
    if len(kinds) > 1:
        mix = [Note("events.kind-count", count=count, name=kind) for kind, count in kinds.most_common()]
        log.warnings.append(Note("events.mixed-kinds", kinds=mix))
    if len(names) > 1:
        log.warnings.append(Note("events.several-events", "event", count=len(names), events=listing))
    empty = [game for game in games if not game.plies and not is_forfeit(game) and game.result != "*"]
    if 0 < len(empty) < len(games) / 2:
        log.warnings.append(Note("events.no-moves", count=len(empty), place=f"{empty[0].file}:{empty[0].line}"))
    name = names.most_common(1)[0][0] or sources[0].name
    event = build_event(name, list(map(_listed, games)), aliases, log.warnings.append)
    event.start = tags.date({"date": games[0].tags.get("eventdate", "")}) or event.start
    event.speed = Counter(speed_of(game) for game in games).most_common(1)[0][0]
    if (rounds := games[0].tags.get("eventrounds", "")).isdecimal() and len(rounds) < 3:
        event.total_rounds = int(rounds)
    return event


def _listed(game: Game) -> ListedGame:
    sides = []
    for colour, name, rating in (("white", game.white, game.white_elo), ("black", game.black, game.black_elo)):
        side = {
            fact: "".join([game.tags[colour + t] for t in ts if colour + t in game.tags][:1])
            for fact, ts in _FACT_TAGS.items()
        }
        is_rating = rating is not None and RATINGS[0] <= rating <= RATINGS[1]
        sides.append({**side, "name": name or "", "rating": str(rating) * is_rating})
    place, results = f"{game.file}:{game.line}", results_of(score_of(game, True), is_forfeit(game))
    if byes := [i for i, side in enumerate(sides) if side["name"].lower() == "bye"]:
        score = score_of(game, white=byes[0] == 1) or Fraction()
        sides, results = [sides[1 - byes[0]]], (("pairing-bye" if score == 1 else "bye", score),)
    return ListedGame(place, round_of(game.tags), game.date, tuple(sides), results)
