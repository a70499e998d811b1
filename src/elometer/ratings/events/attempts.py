"""Works out what the norm rules ask about a whole event, and gives each player's attempt."""

import datetime
from collections import Counter
from collections.abc import Iterator

from elometer.ratings.events.model import Entrant, Event
from elometer.ratings.norms.conditions import NO_FEDERATION, Attempt, Person, Round
from elometer.ratings.norms.prospects import contenders

FORMATS = ("swiss", "round-robin", "double-round-robin", "team-championship", "world-cup")
EXEMPTIONS = ("national", "zonal", "none")
_WOMEN = ("WGM", "WIM", "WFM", "WCM")
_FOREIGN_PLAYERS, _FOREIGN_FEDERATIONS, _FOREIGN_TITLED = 20, 3, 10  # 1.4.3d


def format_of(event: Event) -> str:
    """Enough rounds for everybody to meet everybody make a round-robin, even if some games are missing."""
    others, rounds = len(event.entrants) - 1, max(event.total_rounds or 0, event.rounds_seen)
    met = [Counter(p.opponent for p in entrant.rounds.values() if p.opponent) for entrant in event.entrants.values()]
    if others < 2 or not (event.is_round_robin or rounds >= others):
        return "swiss"
    twice = rounds >= 2 * others and (event.rounds_seen < rounds or any(n > 1 for each in met for n in each.values()))
    return "double-round-robin" if twice else "round-robin"


def national_exemption(federation: str | None, host: str | None) -> bool | None:
    return None if federation is None or host is None else federation == host


def attempts(event: Event, day: datetime.date, format: str, exemption: str | None) -> Iterator[tuple[int, Attempt]]:
    entrants = event.entrants.values()
    people = {e.number: _person(e) for e in entrants}
    big_swiss = format == "swiss" and exemption != "none" and _is_international(event, people)
    scoreless = frozenset(
        e.name
        for e in entrants
        if "round-robin" in format
        and not e.rating
        and not any(
            p.score and p.kind == "played" and people[p.opponent].rating for p in e.rounds.values() if p.opponent
        )
    )
    total, ratings_known = max(event.total_rounds or 0, event.rounds_seen), any(e.rating for e in entrants)
    everybody = list(people.values())
    opponents = everybody if "round-robin" in format else contenders(everybody, total + 2)
    for entrant in entrants:
        exempt = True if exemption == "zonal" else big_swiss
        if exemption == "national" and not exempt:
            exempt = national_exemption(entrant.federation, event.host)
        rounds = tuple(
            Round(n, p.kind, p.score, people.get(p.opponent or -1)) for n, p in sorted(entrant.rounds.items())
        )
        field = tuple(person for person in opponents if person is not people[entrant.number])
        player, standard = people[entrant.number], event.speed in (None, "standard")
        attempt = Attempt(player, rounds, total, day, format, exempt, field, ratings_known, standard, scoreless)
        yield entrant.number, attempt


def _person(entrant: Entrant) -> Person:
    sex = entrant.sex or ("w" if entrant.title in _WOMEN else None)
    return Person(entrant.name, entrant.rating, entrant.title, entrant.federation, sex)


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
            return at_best if person.federation is None else person.federation not in (host, NO_FEDERATION)

        for number in rounds:
            foreigners = [people[n] for n, attended in regulars.items() if number in attended and foreign(people[n])]
            titled = sum(at_best if p.title is None else p.title in ("GM", "IM", "WGM", "WIM") for p in foreigners)
            federations = len({person.federation or person.name for person in foreigners})
            if len(foreigners) < _FOREIGN_PLAYERS or federations < _FOREIGN_FEDERATIONS or titled < _FOREIGN_TITLED:
                return False
        return True

    hosts = [event.host] if event.host else [None, *{person.federation for person in people.values()}]
    if all(holds(host, at_best=False) for host in hosts):
        return True
    return None if any(holds(host, at_best=True) for host in hosts) else False
