"""An event as a printable page and as CSV, and a norm as a sheet to hand in."""

from typing import Any

from elometer.io.sheets import write_sheet
from elometer.ratings.events import tie_breaks
from elometer.ratings.events.norm_checks import NormCheck
from elometer.ratings.events.standings import Standing
from elometer.ratings.events.tournaments import Tournament
from elometer.views import rating_notes
from elometer.views.pages.rendering import render

NOT_CHECKED = (
    "Not checked here: that the event was registered 30 days ahead, had at most two rounds and 12 hours a day, gave "
    "two hours for 60 moves, and had an IA or FA as chief arbiter. A title also needs 27 games of norms and its rating."
)
_PLAYER_COLUMNS = ("name", "fide_id", "rating", "k", "birth_year", "sex", "federation", "title", "peak", "games_played")
_CSV_COLUMNS = (
    *("rank", "number", "name", "title", "federation", "fide_id", "rating", "score", "games", "played_score"),
    *("average_opponent", "performance", "expected", "k_used", "k_guessed", "change", "new_rating", "apro", "aro_cut1"),
    *tie_breaks.SWISS,
)


def norm_summary(player: Standing) -> str:
    """The norms worth a mention: those not missed, for titles that the player lacks."""
    open_ = (norm for norm in player.norms if norm.status != "missed" and not norm.held)
    by_status: dict[str, list[str]] = {}
    for norm in open_:
        by_status.setdefault(norm.status, []).append(norm.title)
    return "; ".join(f"{', '.join(titles)} {status}" for status, titles in by_status.items())


def crosstable_csv(event: Tournament) -> bytes:
    """It reads back as an event. K has a heading of its own, so that a guess cannot return as a fact."""
    seen = len(event.players[0].rounds)
    rounds = [f"r{number}" for number in range(1, event.rounds + 1 if seen else 0)]
    facts = ("birth_year", "sex", "peak", "games_played")
    values = (
        [
            *(getattr(p, name.removesuffix("_used")) for name in _CSV_COLUMNS),
            norm_summary(p),
            *(cell or "?" for cell in p.rounds),  # a blank would be a bye
            *[""] * (len(rounds) - seen),
            *event.grid.get(p.number, {}).values(),
            *(getattr(p, name) for name in facts),
        ]
        for p in event.players
    )
    return write_sheet(
        [(*_CSV_COLUMNS, "norms", *rounds, *sorted(event.grid), *facts), *(map(_cell, row) for row in values)]
    )


def players_csv(event: Tournament) -> bytes:
    """A players' file with what is known filled in, and no guess."""
    players = sorted(event.players, key=lambda player: player.name.casefold())
    rows = ([*(_cell(getattr(p, "given_k" if name == "k" else name)) for name in _PLAYER_COLUMNS), ""] for p in players)
    return write_sheet([(*_PLAYER_COLUMNS, "same_as"), *rows])


def _cell(value: Any) -> object:
    if value is None or isinstance(value, bool):
        return "" if value is None else "yes" if value else "no"
    return value if isinstance(value, str) else int(value) if value == int(value) else round(float(value), 2)


def crosstable_html(event: Tournament) -> bytes:
    return render(
        "crosstable.html", title=event.name, event=event, norm_summary=norm_summary, rating_notes=rating_notes
    )


def norm_sheet_html(found: NormCheck) -> bytes:
    facts = {"event": found.event, "date": found.date, "player": found.player, "norms": found.sheets}
    return render("norm.html", title=f"Title norm: {found.player.name}", not_checked=NOT_CHECKED, **facts)
