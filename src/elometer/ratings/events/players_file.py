"""The players' file: the facts that an event's file lacks."""

import difflib

from elometer.io.sheets import Sheet
from elometer.notes import Note, Warn
from elometer.players.roster import key_of
from elometer.ratings.events import facts
from elometer.ratings.events.model import Entrant, Event

RATING_LIST = ("rank", "name", "rating", "low", "high")  # how the headings of a list from `rank` begin
LISTED_TITLES = 3  # with so many titles filled in, a blank one is taken as no title
_MOST_GUESSES = 30  # each compares a name with every player's


def is_players_header(columns: set[str]) -> bool:
    return bool({"name", "surname", "fide_id"} & columns) and len(columns - {""}) > 1


def aliases_in(sheet: Sheet) -> dict[str, str]:
    return {key_of(row["name"]): row["same_as"] for _, row in sheet.rows if row.get("same_as") and row.get("name")}


def apply(sheet: Sheet, event: Event, warn: Warn) -> None:
    """Its facts replace the event's. A row is matched by FIDE id, or else by name."""
    by_id = {entrant.fide_id: entrant for entrant in event.entrants.values() if entrant.fide_id}
    by_name: dict[str, list[Entrant]] = {}
    for entrant in event.entrants.values():
        by_name.setdefault(key_of(entrant.name), []).append(entrant)
    lists_titles = sum(bool(row.get("title")) for _, row in sheet.rows) >= LISTED_TITLES
    filled: set[int] = set()
    unknown = rerated = 0
    for place, row in sheet.rows:
        if row.get("same_as") and key_of(row.get("name", "")) not in by_name:
            row = {**row, "name": row["same_as"]}
        elif row.get("same_as"):
            warn(Note("events.same-as-in-crosstable", place=place))
        listed, key = Entrant(0, "", place), key_of(row.get("name", ""))
        facts.fill(listed, row, place)
        found = [by_id[listed.fide_id]] if listed.fide_id in by_id and listed.fide_id else by_name.get(key, [])
        if len(found) == 1:
            if listed.rating and listed.rating != found[0].rating:
                found[0].other_ratings, rerated = {}, rerated + 1
            facts.fill(found[0], {name: cell for name, cell in row.items() if name != "stated_points"}, place)
            found[0].title = found[0].title or ("" if lists_titles else found[0].title)
            if found[0].number in filled and not row.get("same_as"):
                warn(Note("events.second-row", place=place, name=found[0].name))
            filled.update([found[0].number] * (not row.get("same_as")))
        elif found:
            warn(Note("events.row-namesakes", place=place, name=row["name"]))
        else:
            unknown += 1
            guesses = difflib.get_close_matches(key[:100], by_name, 1) if unknown <= _MOST_GUESSES else []
            name, close = row.get("name") or listed.fide_id, by_name[guesses[0]][0].name if guesses else None
            warn(Note("events.row-misspelt" if close else "events.row-unknown", place=place, name=name, close=close))
    if 2 * rerated > sum(bool(entrant.rating) for entrant in event.entrants.values()):
        event.national_ratings = event.us_chess = False  # the table's own have been replaced
