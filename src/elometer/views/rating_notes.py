"""The phrases of ratings, norms, plans and events, for the terminal and the browser alike."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from elometer.notes import Note
from elometer.ratings.norms import requirements
from elometer.ratings.rounding import HALF
from elometer.views.formats import figure, points

if TYPE_CHECKING:
    from elometer.players.player_games import PlayerGame
    from elometer.ratings.events.norm_checks import NormTable
    from elometer.ratings.events.standings import Standing
    from elometer.ratings.events.tournaments import Tournament

NEAR_A_NORM = 2000  # a rating or a performance; the lowest norm takes 2250
SYSTEM_NAMES = {
    "elo": "Elo",
    "fide": "FIDE",
    "uscf": "US Chess",
    "glicko": "Glicko",
    "glicko2": "Glicko-2",
    "lichess": "Lichess",
}
PERFORMANCE_USES = {
    "fide": "FIDE's table: the official figure, for norms and tie-breaks",
    "logistic": "the average plus 400 log10(p/(1-p)): Elo's curve, good when opponents are alike",
    "linear": "the average plus 800 (p - 1/2): the rule of 400, for mental arithmetic",
    "exact": "the rating expected to make this very score: fairest when opponents differ widely",
}
# Each tie-break's heading and meaning.
TIE_BREAKS = {
    "direct_encounter": ("DE", "place by direct encounter"),
    "buchholz_cut1": ("BH-C1", "Buchholz Cut 1"),
    "buchholz": ("BH", "Buchholz"),
    "sonneborn_berger": ("SB", "Sonneborn-Berger"),
    "wins": ("WIN", "wins"),
}


def tie_break_headings(event: "Tournament") -> list[str]:
    return [TIE_BREAKS[name][0] for name in event.tie_breaks]


def tie_break_cells(event: "Tournament", player: "Standing") -> list[str]:
    return [figure(getattr(player, name)) for name in event.tie_breaks]


def tie_break_note(event: "Tournament") -> str:
    order = ", ".join("{1} ({0})".format(*TIE_BREAKS[name]) for name in event.tie_breaks)
    return f"FIDE's tie-breaks, in order: {order}." if order else "Equal scores share a rank."


def norm_table_notes(found: "NormTable") -> list[str]:
    mix, below = found.mix, found.table[-1].score - HALF
    other_tables = "before" if found.date >= requirements.ONE_POINT_LOWER else "since"
    notes = [
        f"The opponents must include {mix.title_holders} title-holders, {mix.high_titles} of them with the title "
        f"sought or a higher one, and two foreign federations. At most {mix.most_own_federation} may be from your own "
        f"federation, and {mix.most_one_federation} from any one.",
        f"Tables from {other_tables} 1 July 2009 differ by one point.",
    ]
    if found.games < requirements.LEAST_GAMES:
        notes.append(
            "Fewer than nine games count only in certain team championships and cups, or with a forfeit or bye."
        )
    if requirements.is_short_by_rounding(below, found.games):
        notes.append(f"{points(below)} from {found.games}: {Note('norms.short-by-rounding-unconfirmed')}")
    return notes


def is_about_norms(event: "Tournament") -> bool:
    """Not where no title is near, as among children, though without ratings no norm can be ruled out."""
    return any(
        player.title or (player.rating or 0) >= NEAR_A_NORM or any(norm.status == "achieved" for norm in player.norms)
        for player in event.players
    ) and any(player.norms for player in event.players)


def event_notes(event: "Tournament", *advice: str) -> list[str]:
    """With the view's own advice in the middle."""
    return [
        f"{SYSTEM_NAMES[event.system]} rules of {event.date}. The score includes byes and forfeits; the rest counts "
        "played games.",
        tie_break_note(event),
        *advice,
        *dict.fromkeys(note for player in event.players for note in player.notes if note.kind.endswith("-unconfirmed")),
    ]


def stated_ratings(games: Sequence["PlayerGame"]) -> list[int | None]:
    """The file's own at the start and after each game: by the change that it gives, or else the next game's."""
    following = [*(game.rating for game in games[1:]), None]
    after = (
        next_one if game.rating is None or game.change is None else game.rating + game.change
        for game, next_one in zip(games, following, strict=True)
    )
    return [None if rating is None else round(rating) for rating in (games[0].rating, *after)]


def months(count: float) -> str:
    shown = figure(count, 1)
    return f"{shown} month{'s' * (shown != '1')}"
