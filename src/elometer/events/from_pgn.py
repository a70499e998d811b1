"""An event from its games in PGN."""

from collections import Counter
from collections.abc import Mapping, Sequence

from elometer.errors import InputError
from elometer.events.game_list import Encounter, build_event, results_of
from elometer.events.model import Event
from elometer.games import tags
from elometer.games.outcomes import Outcome, read_outcomes
from elometer.games.reader import Log
from elometer.games.sources import Source
from elometer.ratings import limits

_FACT_TAGS = {"title": ("title",), "fide_id": ("fideid",), "federation": ("fed", "federation", "country")}


def read_pgn_event(sources: Sequence[Source], wanted: str | None, aliases: Mapping[str, str], log: Log) -> Event:
    """`wanted` is part of the event's name, for a file that holds several."""
    outcomes = list(read_outcomes(sources, log))
    listing = "; ".join(name or "?" for name, _ in Counter(outcome.event for outcome in outcomes).most_common(5))
    games = []
    for outcome in outcomes:
        if wanted and wanted.casefold() not in outcome.event.casefold():
            log.skipped.append(outcome.skip("other-event", f"the game is from {outcome.event!r}"))
        elif not all(outcome.names):
            log.skipped.append(outcome.skip("unnamed", "a player has no name"))
        else:
            games.append(outcome)
    if not games:
        cause = f"no game is from {wanted!r}; there are: {listing}" if wanted else "no game names both its players"
        raise InputError(f"{sources[0].name}: {cause}")
    names = Counter(game.event for game in games)
    kinds = Counter(game.fide_speed + " Chess960" * game.chess960 for game in games)
    if len(kinds) > 1:
        mix = ", ".join(f"{count} {kind}" for kind, count in kinds.most_common())
        log.warnings.append(f"the games are of different kinds ({mix}), and are all rated as the first")
    if len(names) > 1:
        log.warnings.append(
            f"the games name {len(names)} events ({listing}), and are taken as one; choose with --event"
        )
    empty = [game for game in games if not game.has_moves and not game.forfeit and game.score is not None]
    if 0 < len(empty) < len(games) / 2:
        log.warnings.append(
            f"{len(empty)} games have a result but no moves (the first at {empty[0].file}:{empty[0].line}), and count "
            'as played; mark a forfeit with [Termination "forfeit"]'
        )
    event = build_event(
        names.most_common(1)[0][0] or sources[0].name, list(map(_encounter, games)), aliases, log.warnings.append
    )
    event.start = tags.date({"date": games[0].tags.get("eventdate", "")}) or event.start
    event.speed = Counter(game.fide_speed for game in games).most_common(1)[0][0]
    if (rounds := games[0].tags.get("eventrounds", "")).isdecimal() and len(rounds) < 3:
        event.total_rounds = int(rounds)
    return event


def _encounter(game: Outcome) -> Encounter:
    sides = []
    for colour, name, rating in zip(("white", "black"), game.names, game.ratings, strict=True):
        side = {
            fact: "".join([game.tags[colour + t] for t in ts if colour + t in game.tags][:1])
            for fact, ts in _FACT_TAGS.items()
        }
        is_rating = rating is not None and limits.RATINGS[0] <= rating <= limits.RATINGS[1]
        sides.append({**side, "name": name or "", "rating": str(rating) * is_rating})
    place, results = f"{game.file}:{game.line}", results_of(game.score, game.forfeit)
    if byes := [i for i, side in enumerate(sides) if side["name"].lower() == "bye"]:
        score = game.score_of(white=byes[0] == 1)
        return Encounter(
            place, game.round, game.date, (sides[1 - byes[0]],), (("pairing-bye" if score == 1 else "bye", score),)
        )
    return Encounter(place, game.round, game.date, tuple(sides), results)
