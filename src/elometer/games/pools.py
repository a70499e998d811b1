"""Works out where a game was played, and so which rating pool it belongs to."""

import re
from collections.abc import Mapping

from elometer.games.model import TimeControl, Venue
from elometer.ratings.scales import REFERENCE, Scale

_SPEED_WORD = re.compile(r"bullet|blitz|rapid|classical|correspondence|daily|let's play|titled tue")
_TYPICAL_DURATION = {"bullet": 60, "blitz": 300, "titled tue": 220, "rapid": 900, "classical": 1800}
_OTHER_SERVER = re.compile(r"https?:|www\.|\.(com|org|net)\b|\bint$|\b(fics|icc|iccf|online|internet|playchess)\b")
_AGAINST_A_PROGRAM = re.compile(r"\b(computer|engine|bot|app|iphone|ipad|android|desktop|laptop|pc)\b")
_CASUAL_EVENT = re.compile(
    r"\W*|(casual|rated|live|computer|my|friendly|new)\b.*\b(game|chess)|analysis.*|.*'s study.*"
)


def venue_of(tags: Mapping[str, str]) -> Venue:
    """Names, ratings and titles are not consulted, so that removing them cannot change an estimate."""
    site, event = tags.get("site", "").lower(), tags.get("event", "").lower()
    links = " ".join(tags.get(key, "") for key in ("site", "link", "gameurl", "annotator", "lichessurl")).lower()
    has_round = tags.get("round", "")[:1].isdigit()
    if "broadcastname" in tags or "/broadcast/" in links or "chess.com/events" in links:
        return "chesscom" if "chess.com" in site and "/events" not in site else "board"
    if "lichess.org/study" in site:
        return "board" if has_round else "unknown"
    if "lichess" in site or re.fullmatch(r"(rated|casual) \w+ (game|tournament.*)", event):
        return "lichess"
    if "chess.com" in site or "chess.com/game/" in links or event in ("live chess", "let's play!"):
        return "chesscom"
    if _OTHER_SERVER.search(site) or _AGAINST_A_PROGRAM.search(f"{event} {site}"):
        return "unknown"
    named_event = not _CASUAL_EVENT.fullmatch(event)
    has_place = bool(site.strip("?- "))
    if (has_round and (named_event or has_place)) or (named_event and (has_place or "eventdate" in tags)):
        return "board"
    return "board" if re.search(r"\b(tournament|championship|olympiad|league|congress|otb)\b", event) else "unknown"


def pool_of(tags: Mapping[str, str], venue: Venue, control: TimeControl | None) -> Scale:
    """By today's limits, whatever the date. A game from an unknown place is classed as Chess.com would class it."""
    if venue == "board":
        return Scale.FIDE
    duration = _duration(tags, venue, control)
    if venue == "lichess":
        if duration is None:
            return Scale.LICHESS_RAPID
        limits = ((180, Scale.LICHESS_BULLET), (480, Scale.LICHESS_BLITZ), (1500, Scale.LICHESS_RAPID))
        return next((scale for limit, scale in limits if duration < limit), Scale.LICHESS_CLASSICAL)
    if duration is None:
        return REFERENCE
    limits = ((180, Scale.CHESSCOM_BULLET), (600, Scale.CHESSCOM_BLITZ), (43200, REFERENCE))
    return next((scale for limit, scale in limits if duration < limit), Scale.CHESSCOM_DAILY)


def _duration(tags: Mapping[str, str], venue: Venue, control: TimeControl | None) -> float | None:
    if control is not None:
        return float("inf") if control.daily else control.duration
    if word := _SPEED_WORD.search(tags.get("event", "").lower()):
        return _TYPICAL_DURATION.get(word[0], float("inf"))
    return float("inf") if venue == "lichess" and tags.get("timecontrol") == "-" else None
