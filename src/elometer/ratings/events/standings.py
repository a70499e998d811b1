"""Everybody's score, performance, change and norms."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from elometer.notes import Note
from elometer.options.values import Number
from elometer.ratings.events import changes, tie_breaks
from elometer.ratings.events.model import Entrant, Event, Pairing
from elometer.ratings.norms import requirements
from elometer.ratings.norms.checking import Norm
from elometer.ratings.rounding import HALF
from elometer.ratings.systems.dispatch import Rules
from elometer.ratings.systems.performances import fide_performance


@dataclass(frozen=True)
class Standing:
    """`score` is the points in the table, byes and forfeits included. The rest counts played games alone.

    The average, the performance and the change use the `rated_games`, those against rated opponents.
    """

    rank: int
    number: int
    name: str
    title: str | None
    federation: str | None
    fide_id: str | None
    sex: str | None
    birth_year: int | None
    peak: int | None
    games_played: int | None  # before the event
    given_k: Number | None
    rating: int | None
    score: Fraction
    games: int
    played_score: Fraction
    rated_games: int
    average_opponent: int | None
    performance: int | None
    expected: Number | None
    k: Number | None
    k_guessed: bool
    change: Number | None
    new_rating: int | None  # a first rating, for an unrated player who earns one here
    direct_encounter: int | None  # the place among those tied
    buchholz_cut1: Fraction | None
    buchholz: Fraction | None
    sonneborn_berger: Fraction | None
    wins: int | None
    apro: int  # the mean of the opponents' performances
    aro_cut1: int  # the mean of the opponents' ratings, without the lowest
    rounds: tuple[str, ...]
    norms: tuple[Norm, ...]
    notes: tuple[Note, ...]


def standings(
    event: Event,
    rules: Rules,
    norms: dict[int, tuple[Norm, ...]],
    format: str,
    breaks: Sequence[str],
    dated_rules: bool,
) -> tuple[Standing, ...]:
    """By points, and then by these tie-breaks. Those whom none parts share a rank."""
    entrants = event.entrants
    played = {number: changes.played_by(event, entrant) for number, entrant in entrants.items()}
    rated = {n: [result for stage in games for result in changes.rated_in(games, stage)] for n, games in played.items()}
    performance = {
        number: fide_performance([r.opponent for r in results], sum(r.score for r in results)) if results else None
        for number, results in rated.items()
    }
    changed = changes.changes_in(event, played, rules, dated_rules)
    groups, values = tie_breaks.ranking(event, format, rules.date, breaks)
    ranks: dict[int, int] = {}
    for tied in groups:
        ranks |= dict.fromkeys(sorted(tied, key=lambda number: (-(performance[number] or 0), number)), len(ranks) + 1)

    def standing(entrant: Entrant) -> Standing:
        games = [game for stage in played[entrant.number].values() for game in stage]
        results, change = rated[entrant.number], changed[entrant.number]
        opponents = sorted(result.opponent for result in results)
        return Standing(
            rank=ranks[entrant.number],
            number=entrant.number,
            name=entrant.name,
            title=entrant.title or None,
            federation=entrant.federation,
            fide_id=entrant.fide_id,
            sex=entrant.sex,
            birth_year=entrant.birth_year,
            peak=entrant.peak,
            games_played=entrant.games_played,
            given_k=entrant.k,
            rating=entrant.rating,
            score=entrant.points,
            games=len(games),
            played_score=sum((score for _, score in games), Fraction()),
            rated_games=len(results),
            average_opponent=_mean(opponents) or None,
            performance=performance[entrant.number],
            expected=change.expected if change else None,
            k=change.k if change else None,
            k_guessed=bool(rules.system == "fide" and entrant.rating and entrant.k is None and rules.k is None),
            change=change.change if change else None,
            new_rating=change.new_rating if change and (change.published or entrant.rating) else None,
            **vars(values[entrant.number]),
            apro=_mean([value for other, _ in games if (value := performance[other.number]) is not None]),
            aro_cut1=_mean(opponents[1:]),
            rounds=tuple(_cell(pairing) for _, pairing in sorted(entrant.rounds.items())) * event.rounds_known,
            norms=norms.get(entrant.number, ()),
            notes=tuple(dict.fromkeys(change.notes)) if change else (),
        )

    return tuple(standing(entrants[number]) for number in ranks)


def _mean(values: Sequence[Number]) -> int:
    return requirements.average(values) if values else 0


def _cell(pairing: Pairing) -> str:
    """As crosstables write it: the opponent's starting number, the colour and the result."""
    if pairing.kind in ("missing", "pending") and not pairing.opponent:
        return ""
    points = "½" if pairing.score == HALF else str(pairing.score)
    if not pairing.opponent:
        return f"-{points}{'r' * (pairing.kind == 'bye' and pairing.score == 1)}"
    signs = {"forfeit-win": "+", "forfeit-loss": "-", "pending": "*", "unrated": f"{points}u"}
    return f"{pairing.opponent}{pairing.colour or '-'}{signs.get(pairing.kind, points)}"
