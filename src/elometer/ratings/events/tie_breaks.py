"""FIDE's tie-breaks (Handbook C.07), and the order in which they put the players."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from fractions import Fraction
from itertools import groupby

from elometer.ratings.events.model import Entrant, Event, Pairing
from elometer.ratings.rounding import HALF

SWISS = ("direct_encounter", "buchholz_cut1", "buchholz", "sonneborn_berger", "wins")
ROUND_ROBIN = ("direct_encounter", "sonneborn_berger", "wins")  # Buchholz is not allowed there (article 8)
DUMMY_CAPPED = date(2026, 3, 1)
_AT_THE_BOARD = ("played", "unrated")

Groups = list[list[int]]


@dataclass(frozen=True)
class TieBreaks:
    """`direct_encounter` is the place among those tied, where their own games decide anything."""

    direct_encounter: int | None = None
    buchholz_cut1: Fraction | None = None
    buchholz: Fraction | None = None
    sonneborn_berger: Fraction | None = None
    wins: int | None = None


def order_for(event: Event, format: str, asked: Sequence[str]) -> tuple[str, ...]:
    """Totals alone break no tie, nor do the games of several events."""
    return tuple(asked or (ROUND_ROBIN if "round-robin" in format else SWISS)) if _has_breaks(event) else ()


def _has_breaks(event: Event) -> bool:
    return event.results_known and not event.parts


def ranking(event: Event, format: str, day: date, order: Sequence[str]) -> tuple[Groups, dict[int, TieBreaks]]:
    """The starting numbers from first to last, with those still tied in one group; and everybody's values."""
    entrants, is_swiss = event.entrants, "round-robin" not in format
    points = {number: entrant.points for number, entrant in entrants.items()}
    groups = _split(list(entrants), points.__getitem__)
    if not _has_breaks(event):
        return groups, dict.fromkeys(entrants, TieBreaks())
    if is_swiss:
        adjusted, most = {number: _adjusted(e) for number, e in entrants.items()}, HALF * event.rounds_seen
        values = {n: _in_swiss(e, adjusted, most if day >= DUMMY_CAPPED else None) for n, e in entrants.items()}
    else:
        values = {number: _in_round_robin(entrant, points) for number, entrant in entrants.items()}

    def parts(tied: list[int], name: str) -> Groups:
        if name != "direct_encounter":
            return _split(tied, lambda number: getattr(values[number], name) or 0)
        found, place = _by_encounters(tied, entrants, is_swiss), 1
        for part in found if len(found) > 1 else ():
            values.update({number: replace(values[number], direct_encounter=place) for number in part})
            place += len(part)
        return found

    for name in order:
        groups = [part for tied in groups for part in parts(tied, name)]
    return groups, values


def _split(numbers: list[int], value: Callable[[int], Fraction | int]) -> Groups:
    return [list(group) for _, group in groupby(sorted(numbers, key=value, reverse=True), value)]


def _is_voluntary(pairing: Pairing) -> bool:
    """A forfeit loss, or a half-point or zero-point bye. A round that the file leaves out is taken for the last."""
    return pairing.kind in ("forfeit-loss", "bye", "missing") and pairing.score < 1


def _adjusted(entrant: Entrant) -> Fraction:
    """The score as opponents count it: a bye that was asked for is a draw, if the player never came back (16.3)."""
    score = entrant.points
    for _, pairing in sorted(entrant.rounds.items(), reverse=True):
        if not _is_voluntary(pairing):
            break
        score += 0 if pairing.kind == "forfeit-loss" else HALF - pairing.score
    return score


def _in_swiss(entrant: Entrant, adjusted: Mapping[int, Fraction], most: Fraction | None) -> TieBreaks:
    """An unplayed round is a game against a dummy with the player's own score, which `most` caps for a bye (16.4)."""
    own, rounds = entrant.points, list(entrant.rounds.values())

    def opposition(pairing: Pairing) -> Fraction:
        if pairing.opponent and pairing.kind in (*_AT_THE_BOARD, "pending"):
            return adjusted[pairing.opponent]
        return own if most is None else min(own, adjusted.get(pairing.opponent or 0, most))

    met = list(zip(rounds, map(opposition, rounds), strict=True))
    buchholz = sum((score for _, score in met), Fraction())
    cut = min([score for p, score in met if _is_voluntary(p)] or [score for _, score in met], default=0)  # 16.5
    weighted = sum((pairing.score * score for pairing, score in met), Fraction())
    return TieBreaks(None, buchholz - cut, buchholz, weighted, sum(pairing.score == 1 for pairing in rounds))


def _in_round_robin(entrant: Entrant, points: Mapping[int, Fraction]) -> TieBreaks:
    """A forfeit counts as a game (15.2), and a free round as nothing."""
    games = [(pairing.score, points[pairing.opponent]) for pairing in entrant.rounds.values() if pairing.opponent]
    weighted = sum((score * theirs for score, theirs in games), Fraction())
    return TieBreaks(sonneborn_berger=weighted, wins=sum(score == 1 for score, _ in games))


def _by_encounters(tied: list[int], entrants: Mapping[int, Entrant], is_swiss: bool) -> Groups:
    """Article 6. Where games are missing, a Swiss places those whom no result of these could overtake."""
    among, scores, at_best = set(tied), {}, {}
    for number in tied:
        games = defaultdict(list)
        for pairing in entrants[number].rounds.values():
            if pairing.opponent in among and (pairing.kind in _AT_THE_BOARD if is_swiss else pairing.kind != "pending"):
                games[pairing.opponent].append(pairing.score)
        scores[number] = sum((sum(each, Fraction()) / len(each) for each in games.values()), Fraction())
        at_best[number] = scores[number] + len(tied) - 1 - len(games)
    if scores == at_best:
        groups = _split(tied, scores.__getitem__)
    else:
        groups, rest = [], sorted(tied, key=scores.__getitem__, reverse=True)
        while is_swiss and rest[1:] and all(scores[rest[0]] > at_best[rival] for rival in rest[1:]):
            groups.append([rest.pop(0)])
        groups.append(rest)
    if len(groups) == 1:
        return groups
    return [part for group in groups for part in _by_encounters(group, entrants, is_swiss)]
