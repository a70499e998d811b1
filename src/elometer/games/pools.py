"""Works out where a game was played, and so which rating pool it belongs to."""

import math
import re
from collections.abc import Mapping

from elometer.games.model import TimeControl, Venue
from elometer.games.time_control import DAY
from elometer.scales.scale import Scale

# Each site's pools, with the seconds for forty moves at which they end.
_LIMITS: dict[str, dict[Scale, float]] = {
    "chesscom": {
        Scale.CHESSCOM_BULLET: 180,
        Scale.CHESSCOM_BLITZ: 600,
        Scale.CHESSCOM_RAPID: DAY / 2,
        Scale.CHESSCOM_DAILY: math.inf,
    },
    "lichess": {
        Scale.LICHESS_BULLET: 180,
        Scale.LICHESS_BLITZ: 480,
        Scale.LICHESS_RAPID: 1500,
        Scale.LICHESS_CLASSICAL: math.inf,
    },
}
_BOARD = (2700, DAY / 2)  # the durations at which a game from an unknown place may well be a tournament's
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


def is_online(tags: Mapping[str, str], venue: Venue) -> bool | None:
    """Whether a server or a program wrote the tags. None where nothing tells."""
    if venue == "unknown":
        return True if _OTHER_SERVER.search(tags.get("site", "").lower()) else None
    return venue != "board"


def pools_of(tags: Mapping[str, str], venue: Venue, control: TimeControl | None) -> tuple[Scale, ...]:
    """The pools that the game can be from, by today's limits whatever the date. The first is the one to name it by:
    rapid where the speed is not known, and Chess.com's where the place is not.
    """
    if venue == "board":
        return (Scale.FIDE,)
    duration = _duration(tags, venue, control)
    sites = list(_LIMITS) if venue == "unknown" else [venue]
    if duration is None:
        found = [pool for site in sites for pool in sorted(_LIMITS[site], key=lambda pool: "rapid" not in pool)]
    else:
        found = [next(pool for pool, limit in _LIMITS[site].items() if duration < limit) for site in sites]
    may_be_board = venue == "unknown" and (duration is None or _BOARD[0] <= duration < _BOARD[1])
    return (*found, Scale.FIDE) if may_be_board else tuple(found)


def named_control(tags: Mapping[str, str], venue: Venue) -> TimeControl | None:
    """A usual one, for an event over the board whose name says that it is fast."""
    word = re.search(r"\b(bullet|blitz|rapid)\b", tags.get("event", "").lower()) if venue == "board" else None
    return word and TimeControl(_TYPICAL_DURATION[word[0]])


def _duration(tags: Mapping[str, str], venue: Venue, control: TimeControl | None) -> float | None:
    if control is not None:
        return DAY if control.daily else control.duration
    if word := _SPEED_WORD.search(tags.get("event", "").lower()):
        return _TYPICAL_DURATION.get(word[0], DAY)
    return DAY if venue == "lichess" and tags.get("timecontrol") == "-" else None
