"""A rating list for a spreadsheet. It reads back as a players' file."""

from elometer.io.sheets import write_sheet
from elometer.play.rank.results import RankedPlayer, Ranking
from elometer.ratings.events.players_file import RATING_LIST
from elometer.scales.conversion import Z90

_MORE = ("scale", "status", "uncertainty", "date", "games", "score", "known_rating", "birth_year", "group")


def ranking_csv(found: Ranking) -> bytes:
    changes = ("change", "change_low", "change_high") if found.change_since else ()

    def row(p: RankedPlayer) -> list[object]:
        status = "relative" if found.relative else "unofficial" if p.unofficial else ""
        cells = (
            *(p.rank, p.name, p.rating, p.low, p.high, p.scale.value, status, round((p.high - p.low) / 2 / Z90)),
            *(found.date and found.date.isoformat(), p.games, p.score, p.known_rating, p.birth_year, p.group),
            *((p.change.points, p.change.low, p.change.high) if p.change else [None] * len(changes)),
        )
        return ["" if cell is None else cell for cell in cells]

    return write_sheet([(*RATING_LIST, *_MORE, *changes), *map(row, found.players)])
