"""Works out what the norm rules ask about a whole event, and gives each player's attempt."""

import datetime
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from statistics import mode

from elometer.notes import Note
from elometer.ratings.events.model import Entrant, Event, Pairing
from elometer.ratings.norms import checking, federations
from elometer.ratings.norms.checking import Norm
from elometer.ratings.norms.conditions import NO_FEDERATION, Attempt, Person, Round
from elometer.ratings.norms.prospects import contenders

FORMATS = ("swiss", "round-robin", "double-round-robin", "team-championship", "world-cup")
EXEMPTIONS = ("national", "zonal", "none")
_WOMEN = ("WGM", "WIM", "WFM", "WCM")
_FOREIGN_PLAYERS, _FOREIGN_FEDERATIONS, _FOREIGN_TITLED = 20, 3, 10  # 1.4.3d
_LEAST_TIME = 2 * 3600  # seconds for 60 moves, 1.1
_LONG_SWISS = 11  # the rounds that an unfinished Swiss of unknown length may have


def format_of(event: Event) -> str:
    """Enough rounds for everybody to meet everybody make a round-robin, even if some games are missing."""
    if event.parts:
        return mode(map(format_of, event.parts))
    others, rounds = len(event.entrants) - 1, max(event.total_rounds or 0, event.rounds_seen)
    met = [Counter(p.opponent for p in entrant.rounds.values() if p.opponent) for entrant in event.entrants.values()]
    meetings = sum(each.total() for each in met)
    fits = rounds >= _cycle(event) and 2 * meetings > len(met) * event.rounds_seen
    if event.stated_format == "swiss":
        fits = all(len(each) == others for each in met)
    if others < 2 or not (event.stated_format == "round-robin" or fits):
        return "swiss"
    twice = rounds >= 2 * others and (event.rounds_seen < rounds or any(n > 1 for each in met for n in each.values()))
    return "double-round-robin" if twice else "round-robin"


def _cycle(event: Event) -> int:
    return len(event.entrants) - 1 + len(event.entrants) % 2


def norms_in(
    event: Event, day: datetime.date, dated_rules: bool, format: str | None, exemption: str | None
) -> dict[int, tuple[Norm, ...]]:
    """Of several events, each player's best for each title. With `dated_rules`, each has the rules of its day."""
    best: dict[int, dict[str, Norm]] = {number: {} for number in event.entrants}
    for part in event.apart():
        found = _norms_in(part, (dated_rules and part.start) or day, format or format_of(part), exemption)
        for number, norms in found.items():
            for norm in (replace(norm, event=part.name) for norm in norms) if event.parts else norms:
                rivals = (best[number].get(norm.title, norm), norm)
                best[number][norm.title] = min(rivals, key=lambda rival: rival.distance)
    return {number: tuple(norms.values()) for number, norms in best.items()}


def _norms_in(event: Event, day: datetime.date, format: str, exemption: str | None) -> dict[int, tuple[Norm, ...]]:
    """A norm is `missed` only if it would be so even with a win in every round that the file may be leaving out."""
    last, partial = event.rounds_seen, _is_partial(event)
    goes_on = any(e.rounds[last].kind == "pending" for e in event.entrants.values() if last in e.rounds)
    is_open = event.may_be_longer or (goes_on and not event.total_rounds)
    longest = max(_LONG_SWISS, last + 1) if is_open and format == "swiss" else 0
    found = {}
    for number, attempt in attempts(event, day, format, exemption):
        norms = checking.check_all(attempt)
        if (attempt.untold or longest) and any(norm.status == "missed" for norm in norms):
            hopeful = replace(
                attempt,
                rounds=tuple(replace(r, kind="pending") if r.number in attempt.untold else r for r in attempt.rounds),
                total_rounds=max(attempt.total_rounds, longest),
                field=() if partial and format == "swiss" else attempt.field,
                untold=(),
            )
            why = Note("norms.rounds-untold", rounds=attempt.untold) if attempt.untold else Note("norms.length-unknown")
            norms = tuple(
                replace(norm, status="unknown", reasons=(why,)) if norm.status == "missed" != best.status else norm
                for norm, best in zip(norms, checking.check_all(hopeful), strict=True)
            )
        if not event.rounds_known:
            norms = tuple(replace(n, lines=tuple(replace(x, round=None) for x in n.lines if x.opponent)) for n in norms)
        found[number] = norms
    return found


def _is_partial(event: Event) -> bool:
    """As a broadcast of the top boards is, or one player's games."""
    gaps = [sum(p.kind == "missing" for p in e.rounds.values()) for e in event.entrants.values()]
    return 2 * sum(map(bool, gaps)) > len(gaps) and sum(gaps) > 2 * event.rounds_seen


def national_exemption(federation: str | None, host: str | None) -> bool | None:
    return None if federation is None or host is None else federation == host


def attempts(event: Event, day: datetime.date, format: str, exemption: str | None) -> Iterator[tuple[int, Attempt]]:
    entrants = event.entrants.values()
    people = {e.number: _person(e) for e in entrants}

    def met_in(game: Pairing) -> Person | None:
        """In a long event, at the rating of the day (1.1.4)."""
        if (other := event.entrants.get(game.opponent or -1)) and other.other_ratings:
            return replace(people[other.number], rating=other.rating_in(game.stage))
        return people.get(game.opponent or -1)

    big_swiss = format == "swiss" and exemption != "none" and _is_international(event, people)
    if big_swiss is False and format == "swiss" and exemption != "none" and _is_partial(event):
        big_swiss = None
    absent = Counter(n for e in entrants for n, p in e.rounds.items() if p.kind == "missing")
    standard = event.speed in (None, "standard") and (event.sixty_moves or _LEAST_TIME) >= _LEAST_TIME
    outsiders = {e.number for e in entrants if e.federation == federations.NONE}
    scoreless = frozenset(
        e.name
        for e in entrants
        if "round-robin" in format
        and not e.rating
        and not any(
            p.score and p.kind == "played" and people[p.opponent].rating for p in e.rounds.values() if p.opponent
        )
    )
    total = max(event.total_rounds or 0, event.rounds_seen)
    ratings_known = any(e.rating for e in entrants) and not event.national_ratings
    if event.stated_format == format == "round-robin" and not event.total_rounds:
        total = max(total, _cycle(event))
    everybody = [person for number, person in people.items() if number not in outsiders]
    opponents = everybody if "round-robin" in format else contenders(everybody, max(total, _LONG_SWISS) + 2)
    for entrant in entrants:
        exempt = True if exemption == "zonal" else big_swiss
        if exemption == "national" and not exempt:
            exempt = national_exemption(people[entrant.number].federation, event.host)
        rounds = tuple(
            Round(n, "no-federation" if outside else p.kind, p.score, met_in(p), people.get(p.opponent or -1))
            for n, p in sorted(entrant.rounds.items())
            for outside in [p.opponent in outsiders and p.kind in ("played", "pending")]
        )
        untold = tuple(r.number for r in rounds if r.kind == "missing" and absent[r.number] > 1)  # a game takes two
        field = tuple(person for person in opponents if person is not people[entrant.number])
        player = people[entrant.number]
        attempt = Attempt(player, rounds, total, day, format, exempt, field, ratings_known, standard, scoreless, untold)
        yield entrant.number, attempt


def _person(entrant: Entrant) -> Person:
    sex = entrant.sex or ("w" if entrant.title in _WOMEN else None)
    stage = next((game.stage for game in reversed(entrant.rounds.values()) if game.opponent), None)
    rating = entrant.rating_in(stage) if stage else entrant.rating  # the latest, for the rounds to come
    return Person(entrant.name, rating, entrant.title, federations.code_of(entrant.federation or ""), sex)


def _is_international(event: Event, people: dict[int, Person]) -> bool | None:
    """Whether every round has enough rated foreigners. It is None where a missing fact, or the host, would decide."""
    rounds = range(1, event.rounds_seen + 1)
    there = ("played", "unrated", "pending", "pairing-bye", "forfeit-win")
    present = {
        e.number: {n for n, p in e.rounds.items() if p.kind in there} for e in event.entrants.values() if e.rating
    }
    regulars = {number: attended for number, attended in present.items() if len(attended) >= len(rounds) - 1}

    def holds(host: str | None, at_best: bool) -> bool:
        def foreign(person: Person) -> bool:
            return (
                at_best
                if person.federation is None
                else person.federation not in (host, NO_FEDERATION, federations.NONE)
            )

        for number in rounds:
            foreigners = [people[n] for n, attended in regulars.items() if number in attended and foreign(people[n])]
            titled = sum(at_best if p.title is None else p.title in ("GM", "IM", "WGM", "WIM") for p in foreigners)
            codes = len({person.federation or person.name for person in foreigners})
            if len(foreigners) < _FOREIGN_PLAYERS or codes < _FOREIGN_FEDERATIONS or titled < _FOREIGN_TITLED:
                return False
        return True

    hosts = [event.host] if event.host else [None, *{person.federation for person in people.values()}]
    if all(holds(host, at_best=False) for host in hosts):
        return True
    return None if any(holds(host, at_best=True) for host in hosts) else False
