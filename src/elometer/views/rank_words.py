"""What the text and the page of a rating list both say."""

from elometer.notes import plural
from elometer.play.rank.results import Odds, Ranking, RatingChange
from elometer.views.formats import chance

RANGE = (
    "Nine times in ten, a player's true rating lies within their range. "
    "Of two players with close ratings, either may be the stronger."
)


def summary(found: Ranking) -> str:
    known, judged = sum(p.known_rating is not None for p in found.players), found.method != "results"
    sources = ["results", *["moves"] * judged, *[plural(known, "known rating")] * bool(known)]
    basis = " and ".join(filter(None, (", ".join(sources[:-1]), sources[-1])))
    kind = "Relative ratings" if found.relative else f"Ratings on the {found.scale.label} scale"
    when = f", up to {found.date}" if found.date else ""
    return f"{kind}: {plural(len(found.players), 'player')}, {plural(found.games, 'game')}{when}. From {basis}."


def change_words(change: RatingChange | None) -> str:
    return "" if change is None else f"{change.points:+}" if change.is_clear else f"({change.points:+})"


def odds_words(odds: Odds) -> str:
    return (
        f"{odds.white}, with White, wins {chance(odds.white_wins)} of their games, and {odds.black} "
        f"{chance(odds.black_wins)}; {chance(odds.draw)} are drawn."
    )
