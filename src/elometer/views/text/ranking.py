"""A group's rating list."""

from collections.abc import Sequence

from elometer.play.rank.results import Ranking
from elometer.views.charts import ranges_in_text
from elometer.views.formats import points
from elometer.views.rank_words import RANGE, change_words, odds_words, summary
from elometer.views.text.screen import footnotes, heading, list_skipped, say, table


def show_ranking(found: Ranking, paths: bool) -> None:
    say(summary(found), "bold")
    players = found.players
    optional: dict[str, Sequence[object]] = {
        ">Known": [p.known_rating for p in players],
        ">Change": [change_words(p.change) for p in players],
        ">Group": [p.group for p in players] if any(p.group > 1 for p in players) else [],
    }
    columns: dict[str, Sequence[object]] = {
        ">Rank": [p.rank for p in players],
        "Name": [p.name for p in players],
        ">Rating": [f"{p.rating}{'*' if p.unofficial else ' '}" for p in players],
        ">Range": [f"{p.low}-{p.high}" for p in players],
        "": ranges_in_text([(p.low, p.rating, p.high) for p in players], None, 25),
        ">Games": [p.games for p in players],
        ">Score": [points(p.score) for p in players],
        **{name: cells for name, cells in optional.items() if any(cells)},
    }
    table(list(columns), zip(*columns.values(), strict=True))
    for player in players if paths else ():
        heading(player.name)
        rows = [(at.start, at.end, at.games, at.rating, f"{at.low}-{at.high}") for at in player.path]
        table(("From", "To", ">Games", ">Rating", ">Range"), rows, indent=2)
    if found.odds:
        say()
        say(odds_words(found.odds))
    list_skipped(found.skipped)
    more = not paths and any(len(player.path) > 1 for player in players)
    footnotes([RANGE, *found.notes, *["--paths shows how each rating has moved, and --html FILE draws it."] * more])
