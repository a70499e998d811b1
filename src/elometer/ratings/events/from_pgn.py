"""An event from its games in PGN."""

import datetime
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from statistics import mode

from elometer.errors import InputError
from elometer.games import tags
from elometer.games.chronology import round_of
from elometer.games.model import Game
from elometer.games.outcomes import event_of, is_forfeit, score_of, speed_of
from elometer.games.reader import Log, read
from elometer.io.sources import Source
from elometer.notes import Note
from elometer.ratings.events.byes import bye_named
from elometer.ratings.events.game_list import ListedGame, build_event, results_of, without_opponent
from elometer.ratings.events.model import Event, format_in
from elometer.scales.scale import RATINGS

_FACT_TAGS = {"title": ("title",), "fide_id": ("fideid",), "federation": ("fed", "federation", "country")}
_PLAY_OFF = re.compile(
    r"play.?off|tie.?break|armageddon|stichkampf|stechen|barrage|spareggio|départage|desempate|\btb ?\d*\b",
    re.IGNORECASE,
)


def read_pgn_event(
    sources: Sequence[Source], wanted: str | None, speed: str | None, aliases: Mapping[str, str], log: Log
) -> Event:
    """`wanted` is part of the event's name, for a file that holds several. `speed` chooses among speeds."""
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
    games, speed = _main_part(games, speed, log)
    empty = [game for game in games if not game.plies and not is_forfeit(game) and game.result != "*"]
    if 0 < len(empty) < len(games) / 2:
        log.warnings.append(Note("events.no-moves", count=len(empty), place=f"{empty[0].file}:{empty[0].line}"))
    event = build_event(sources[0].name, list(map(_listed, games)), aliases, log.warnings.append)
    event.speed = speed
    named: dict[str, list[Game]] = {}
    for game in games:
        named.setdefault(event_of(game) or sources[0].name, []).append(game)
    for part in event.parts or [event]:
        _describe(part, named[part.name] if event.parts else games)
    if event.parts:
        names = [part.name for part in event.parts]
        log.warnings.append(Note("events.several-events", "event", count=len(names), events=names[:5]))
    return event


def _describe(event: Event, games: Sequence[Game]) -> None:
    """From what the tags say of the whole event."""
    event.start = tags.date({"date": games[0].tags.get("eventdate", "")}) or event.start
    event.stated_format = format_in(games[0].tags.get("eventtype", ""))
    if times := [game.time_control.sixty_moves for game in games if game.time_control]:
        event.sixty_moves = mode(times)
    if (rounds := games[0].tags.get("eventrounds", "")).isdecimal() and len(rounds) < 3:
        event.total_rounds = int(rounds)


def _main_part(games: list[Game], speed: str | None, log: Log) -> tuple[list[Game], str]:
    """Without play-offs and side events. It is the kind of game that most people played, and then the earliest."""
    parts: dict[tuple[str | None, bool, bool], list[Game]] = {}
    for game in games:
        stated = speed_of(game) if game.timing or speed_of(game) != "standard" else None
        is_play_off = any(_PLAY_OFF.search(game.tags.get(tag, "")) for tag in ("event", "round", "stage", "section"))
        parts.setdefault((stated, game.chess960, is_play_off), []).append(game)

    def order(kind: tuple[str | None, bool, bool]) -> tuple[object, ...]:
        players = {name for game in parts[kind] for name in (game.white, game.black)}
        start = min((game.date or datetime.date.max, round_of(game.tags) or 0) for game in parts[kind])
        return bool(speed) and (kind[0] or "standard") != speed, kind[2], -len(players), start, kind[0] != "standard"

    main = min(parts, key=order)
    found = main[0] or "standard"
    others = {id(g): k for k in parts for g in parts[k] if (k[0] or found, *k[1:]) != (found, *main[1:])}
    for game in games:
        if kind := others.get(id(game)):
            name = "play-off" if kind[2] else "Chess960" if kind[1] else speed_of(game)
            log.skipped.append(game.skip("other-kind", Note("events.other-kind", kind=name)))
    return [game for game in games if id(game) not in others], found


def _listed(game: Game) -> ListedGame:
    sides = []
    for colour, name, rating in (("white", game.white, game.white_elo), ("black", game.black, game.black_elo)):
        side = {
            fact: "".join([game.tags[colour + t] for t in ts if colour + t in game.tags][:1])
            for fact, ts in _FACT_TAGS.items()
        }
        is_rating = rating is not None and RATINGS[0] <= rating <= RATINGS[1]
        sides.append({**side, "name": name or "", "rating": str(rating) * is_rating})
    results = results_of(score_of(game, True), is_forfeit(game))
    listed = ListedGame(
        f"{game.file}:{game.line}", round_of(game.tags), game.date, tuple(sides), results, event_of(game)
    )
    white, black = (bye_named(side["name"]) is None for side in sides)
    return listed if white == black else without_opponent(listed, score_of(game, white))
